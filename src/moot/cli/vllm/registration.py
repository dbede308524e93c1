"""An endpoint that stands in moot.yaml only while its server runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from typing import Any

from filelock import FileLock, Timeout
from ruamel.yaml import YAML

from moot.errors import InputError
from moot.workspace import Document, Workspace


@contextmanager
def sole_server(workspace: Workspace) -> Iterator[None]:
    """A second one would take the first one's entry for the user's, and put it back."""
    try:
        workspace.home.mkdir(parents=True, exist_ok=True)
        held = FileLock(workspace.home / "endpoint.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            "`moot vllm` already runs in this workspace. Stop it first. For replicas, start each with "
            "`vllm serve` and list their URLs under `base_url` in moot.yaml."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot write in {workspace.home}: {error.strerror}. Set MOOT_HOME.") from None
    with held:
        yield


def _swap(tree: Any, key: str, value: Any) -> Any:
    """Set a key, or remove it if the value is None, and return what it held."""
    old = tree.get(key)
    if value is None:
        tree.pop(key, None)
    else:
        tree[key] = value
    return old


def _edit(
    text: str, name: str, new: dict[str, Any], only_if: dict[str, Any] | None = None
) -> tuple[str, Any]:
    """The text with new values for the default endpoint, the default model and one entry, and the old ones."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    # With only comments there is no mapping, and ruamel would drop them.
    tree = yaml.load(text if yaml.load(text) is not None else f"{text}\nversion: 1\n".lstrip())
    entries = tree.get("endpoints") or {}
    places = {"endpoint": (tree, "endpoint"), "model": (tree, "model"), "entry": (entries, name)}
    old = {
        part: _swap(holder, key, new[part])
        for part, (holder, key) in places.items()
        if only_if is None or holder.get(key) == only_if[part]
    }
    _swap(tree, "endpoints", entries or None)
    yaml.dump(tree, output := StringIO())
    return output.getvalue(), old


@contextmanager
def registered_endpoint(workspace: Workspace, name: str, endpoint: dict[str, str]) -> Iterator[None]:
    path = workspace.root / "moot.yaml"
    original = path.read_bytes() if path.exists() else None
    document = Document.read(path) if original else Document("", str(path))
    endpoints: Any = document.data.get("endpoints") or {}
    own = endpoints.get(name) or {}
    limits = {key: own[key] for key in ("concurrency", "timeout", "retries") if key in own}
    # The workspace's `model` comes before an endpoint's, so it has to follow.
    model = endpoint["model"] if document.data.get("model") else None
    added = {"endpoint": name, "model": model, "entry": {**endpoint, **limits}}
    text, before = _edit(document.text, name, added)
    try:
        path.write_bytes(text.encode())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Make it writable.") from None
    try:
        yield
    finally:
        if path.exists() and path.read_bytes() != text.encode():
            # The user has edited it since, and those edits stay.
            path.write_bytes(_edit(Document.read(path).text, name, before, only_if=added)[0].encode())
        elif original is None:
            path.unlink(missing_ok=True)
        else:
            path.write_bytes(original)
