"""Text for the terminal."""

import re

# Escape sequences in a reply could retitle the window or repaint the screen.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def one_line(text: str, width: int) -> str:
    line = " ".join(printable(text[: width * 8]).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def call_range(least: int, most: int) -> str:
    return count(most, "call") if least == most else f"{least} to {most} calls"
