"""One file for each built-in node kind."""
