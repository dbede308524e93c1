"""Where a workspace's MLflow is, and prompts read from its registry."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from moot.errors import InputError

REGISTRY = "prompts:/"

# No telemetry, no price-list download and no long retries, unless the user asks for them.
_QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}


def quiet_environment() -> dict[str, str]:
    return {**_QUIET, **os.environ}


def local_uri(home: Path) -> str:
    return f"sqlite:///{(home / 'mlflow.db').as_posix()}"


def tracking_uri(home: Path) -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or local_uri(home)


def prepared_uri(home: Path) -> str:
    """A new local database is made aside: one that a kill or a full disk left half made never opens again."""
    from mlflow import MlflowClient

    uri, path = tracking_uri(home), home / "mlflow.db"
    if uri == local_uri(home):
        with FileLock(home / "mlflow-new.lock"):
            if not path.exists():
                with TemporaryDirectory(dir=home, ignore_cleanup_errors=True) as aside:
                    MlflowClient(local_uri(Path(aside)), local_uri(Path(aside)))
                    # MLflow keeps its file open, and Windows moves no open file.
                    Path(shutil.copy(Path(aside, path.name), Path(aside, "whole"))).rename(path)
    return uri


def registered_prompt(uri: str, home: Path) -> str:
    """The template at `prompts:/name@alias` or `prompts:/name/3`."""
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    from mlflow import MlflowClient

    try:
        place = prepared_uri(home)
        found = MlflowClient(place, place).load_prompt(uri, cache_ttl_seconds=0)
    except Exception as error:  # its stores raise their own drivers' errors
        cause = " ".join(str(error).split())[:200]
        raise InputError(
            f"cannot load '{uri}' from MLflow ({cause}). Check its name and alias in `moot ui`."
        ) from None
    if found is None or not isinstance(found.template, str):
        raise InputError(f"'{uri}' is not a text prompt. Register it as text, not as chat messages.")
    return found.template
