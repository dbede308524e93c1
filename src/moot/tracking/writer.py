"""The writer process: whenever its input stirs, it sends MLflow the runs that it lacks."""

import gc
import os
import signal
import sys
from pathlib import Path

from filelock import FileLock

from moot.store import Store
from moot.workspace.mlflow import tracking_uri


def main(home: Path) -> None:
    # Ctrl-C reaches the whole process group. The parent decides what it means for the writer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Linking a prompt to a run ignores the client's own address and takes the global one.
    os.environ["MLFLOW_TRACKING_URI"] = tracking_uri(home)
    # MLflow's modules make a million objects that stay, which the collector would look over again and again.
    gc.set_threshold(100_000)
    from moot.tracking.client import Client
    from moot.tracking.syncing import sync

    warned = False
    client: Client | None = None
    while os.read(sys.stdin.fileno(), 1 << 16):
        try:
            with FileLock(home / "mlflow.lock"):
                client = client or Client(Store(home))
                sync(client)
        except Exception as error:  # whatever goes wrong in MLflow, the runs are safe in the store
            if not warned:
                warned = True
                cause = " ".join(str(error).split())[:200]
                print(
                    f"moot: MLflow could not be updated ({cause}). The run is stored and goes there with "
                    "the next one. Check MLFLOW_TRACKING_URI, or the free space in MOOT_HOME.",
                    file=sys.stderr,
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    gc.freeze()  # or it looks over them all once more while the command waits
