"""How large a YAML file is once its aliases are expanded, counted while it is parsed."""

from typing import Any

from ruamel.yaml.composer import Composer
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.nodes import ScalarNode

MAX_VALUES = 20_000
MAX_CHARACTERS = 1_000_000


class TooLarge(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


class CountingComposer(Composer):
    """Stops at the value that goes past a limit: before the rest is parsed, and before any is built."""

    def __init__(self, loader: Any = None) -> None:
        super().__init__(loader)
        self.warn_double_anchors = False
        self._values = self._characters = 0
        self._sizes: dict[int, tuple[int, int]] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        event, values, characters = self.parser.peek_event(), self._values, self._characters
        node = super().compose_node(parent, index)
        if isinstance(event, AliasEvent):
            # One with no size yet stands inside its own anchor, and so never ends.
            more = self._sizes.get(id(node), (MAX_VALUES + 1, 0))
        else:
            more = 1, len(node.value) if isinstance(node, ScalarNode) else 0
        self._values += more[0]
        self._characters += more[1]
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise TooLarge(event.start_mark.line + 1)
        if event.anchor is not None:
            self._sizes[id(node)] = (self._values - values, self._characters - characters)
        return node
