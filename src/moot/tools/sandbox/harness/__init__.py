"""The test runner that is copied into the sandbox. It imports only itself and the standard library."""
