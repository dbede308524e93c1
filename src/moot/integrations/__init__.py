"""Moot within other frameworks."""
