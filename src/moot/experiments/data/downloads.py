"""A public set's file, fetched once."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from moot.errors import InputError
from moot.experiments.data.files import check_size


def download(url: str, name: str, home: Path) -> Path:
    folder = home / "data" / f"{name}-{hashlib.sha256(url.encode()).hexdigest()[:8]}"
    path = folder / unquote(url.rpartition("/")[2])
    if path.exists():
        return path
    import httpx

    try:
        folder.mkdir(parents=True, exist_ok=True)
        # The file gets its name only when whole, so a broken download is never taken for the set.
        with TemporaryDirectory(dir=folder) as scratch:
            part = Path(scratch, "part")
            with (
                httpx.stream("GET", url, follow_redirects=True, timeout=30) as reply,
                part.open("wb") as file,
            ):
                for chunk in reply.raise_for_status().iter_bytes():
                    file.write(chunk)
                    check_size(path, file.tell())
            part.replace(path)
    except (httpx.HTTPError, OSError) as error:
        cause = f"status {error.response.status_code}" if isinstance(error, httpx.HTTPStatusError) else error
        raise InputError(
            f"Cannot download {url} ({cause}). Fetch it another way, and pass --data {name}:PATH."
        ) from None
    return path
