"""Models: the gateway, its back ends and its limits."""
