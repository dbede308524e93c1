"""The rules that find an answer in a reply's text."""
