"""Starting a model server, and pointing the workspace at it."""
