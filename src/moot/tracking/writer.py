"""The writer process: whenever its input stirs, it sends MLflow the runs that it lacks."""

import os
import signal
import sys
from pathlib import Path

from filelock import FileLock

from moot.store import Store
from moot.tracking.runs import Exporter


def main(home: Path) -> None:
    # Ctrl-C reaches the whole process group. The parent decides what it means for the writer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warned = False
    exporter: Exporter | None = None
    while os.read(sys.stdin.fileno(), 1 << 16):
        try:
            with FileLock(home / "mlflow.lock"):
                exporter = exporter or Exporter(Store(home))
                exporter.sync()
        except Exception as error:  # whatever goes wrong in MLflow, the runs are safe in the store
            if not warned:
                warned = True
                cause = " ".join(str(error).split())[:200]
                print(
                    f"moot: MLflow could not be updated ({cause}). The run is stored and goes there with "
                    "the next one. Check MLFLOW_TRACKING_URI.",
                    file=sys.stderr,
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
