"""What loading any model in this process takes, before torch is imported."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from moot.errors import InputError

# transformers changes process-wide state while it loads a model.
_loading = threading.Lock()


@contextmanager
def loading(what: str, otherwise: str) -> Iterator[None]:
    with _loading:
        # OpenMP reads this when torch is imported. By default its threads spin for milliseconds at
        # every barrier, which slows a pass many times over when another program wants a core.
        os.environ.setdefault("GOMP_SPINCOUNT", "3000")
        try:
            yield
        except ImportError as error:
            raise InputError(
                f"{what} needs the extra `local` ({error}). Install it with "
                f'`pip install ".[local]"` in Moot\'s folder, or {otherwise}.'
            ) from error
