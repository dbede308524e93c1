"""How long `moot --help` and `moot check` take, beside importing the frameworks.

Usage: python benchmarks/startup.py
"""

import subprocess
import sys
import time
from statistics import median

from moot.workspace.mlflow import quiet_environment

COMMANDS = {
    "import langgraph, langchain_openai, mlflow": ["-c", "import langgraph.graph, langchain_openai, mlflow"],
    "moot --help": ["-m", "moot", "--help"],
    "moot check": ["-m", "moot", "check"],
}


def seconds(argv: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *argv], check=True, capture_output=True, env=quiet_environment())
    return time.perf_counter() - start


if __name__ == "__main__":
    rounds = [[seconds(argv) for argv in COMMANDS.values()] for _ in range(8)][
        1:
    ]  # the first warms the caches
    medians = [median(times) for times in zip(*rounds, strict=True)]
    for name, taken in zip(COMMANDS, medians, strict=True):
        print(f"{name:<44} {taken:5.2f} s  {taken / medians[0]:.2f}x")
