"""The third step: scores in, verdicts out."""
