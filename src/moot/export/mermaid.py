"""A graph as a Mermaid flowchart."""

from moot.spec.graph import GraphSpec

_TELLING = ("graph", "tool", "rule", "mode")


def _label(text: str) -> str:
    """Names come from files, so anything that Mermaid could read as syntax becomes an entity."""
    return "".join(
        character if character.isalnum() or character in " -_/" else f"#{ord(character)};"
        for character in text
    )


def mermaid(spec: GraphSpec) -> str:
    ids = {name: f"n{index}" for index, name in enumerate(spec.nodes)}
    lines = ["flowchart LR", f"  question([question]) --> {ids[spec.start]}"]
    for name, node in spec.nodes.items():
        detail = [str(value) for key in _TELLING if (value := getattr(node.node, key, None))]
        label = f"{_label(name)}<br>{_label(' '.join([node.kind, *detail]))}"
        lines.append(f'  {ids[name]}{{{{"{label}"}}}}' if node.forks else f'  {ids[name]}["{label}"]')
    for name, node in spec.nodes.items():
        for exit_name, target in list(node.next.items())[: None if node.forks else 1]:
            arrow = f'-- "{_label(exit_name)}" -->' if node.forks else "-->"
            lines.append(f"  {ids[name]} {arrow} {ids[target] if target else 'answer([answer])'}")
    return "\n".join(lines) + "\n"
