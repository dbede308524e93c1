"""Typed plain data that every layer shares."""
