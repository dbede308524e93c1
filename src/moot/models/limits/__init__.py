"""Budgets, and caps on the requests in flight."""
