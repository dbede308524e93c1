"""Separates what a reasoning model says from what it thinks."""

import re

_TAG = re.compile(r"<(/?)(?:think|thinking)>|\[(/?)THINK\]", re.I)


def visible(reply: str) -> str:
    """The reply without its thinking. A block that never closes leaves nothing."""
    if "<" not in reply and "[" not in reply:
        return reply.strip()
    kept: list[str] = []
    start, thinking = 0, False
    for tag in _TAG.finditer(reply):
        if reply[tag.start() - 1 : tag.start()] + reply[tag.end() : tag.end() + 1] in ("``", '""', "''"):
            continue  # The reply talks about the tag, or has it in a string literal.
        if tag[1] or tag[2]:
            if not thinking:
                kept.clear()  # Some chat templates put the opening tag in the prompt.
            start, thinking = tag.end(), False
        elif not thinking:
            kept.append(reply[start : tag.start()])
            thinking = True
    return "" if thinking else "".join([*kept, reply[start:]]).strip()
