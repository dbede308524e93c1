"""The one path to a model."""
