"""What Moot serves over HTTP."""
