"""The second step: stored attempts, read and scored."""
