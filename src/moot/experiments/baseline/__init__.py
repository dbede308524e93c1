"""The plain vote of equal cost, which each graph is held against."""
