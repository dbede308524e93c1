"""Experiments: many questions, several graphs, and whether each beat a vote of the same cost."""
