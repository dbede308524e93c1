"""The first step of an experiment: every graph on every question, into the store."""
