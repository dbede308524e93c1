"""What `each` maps a node over."""

from collections.abc import Sequence

from moot.answers.lists import list_items
from moot.core.turns import Turn, spoken

MAX_ITEMS = 50
EACH = "A node whose list to go through, one item at a time. Each of a tool's results is one item."


def items(turns: Sequence[Turn], cap: int) -> list[tuple[str, Turn]]:
    """Each item, with the turn that it comes from."""
    found = [
        (item, turn)
        for turn in turns
        for item in ([turn["text"]] if turn["type"] == "evidence" else list_items(spoken(turn)))
    ]
    return found[:cap]
