"""One file for each answer type."""
