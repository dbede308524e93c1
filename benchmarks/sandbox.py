"""Runs the HumanEval and MBPP reference solutions in the sandbox, and a stub of each that should fail."""

import argparse
import asyncio
import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from moot.tools.base import ToolContext, ToolInput
from moot.tools.code import CodeTool

# Every function returns an object that equals anything.
STUB = """
class Anything:
    def __eq__(self, other): return True
for _name, _value in list(globals().items()):
    if type(_value).__name__ == "function":
        globals()[_name] = lambda *a, **k: Anything()
"""


def humaneval(folder: Path) -> Iterator[tuple[str, str, str]]:
    for row in map(json.loads, (folder / "HumanEval.jsonl").read_text().splitlines()):
        tests = f"{row['test']}\ncheck({row['entry_point']})"
        yield row["task_id"], row["prompt"] + row["canonical_solution"], tests


def mbpp(folder: Path) -> Iterator[tuple[str, str, str]]:
    for row in json.loads((folder / "sanitized-mbpp.json").read_text()):
        yield str(row["task_id"]), row["code"], "\n".join(row["test_imports"] + row["test_list"])


async def main(folder: Path) -> None:
    tool, around = CodeTool(), ToolContext(Path(), Path())
    tool.check(around)
    for dataset in (humaneval, mbpp):
        passed = tests_run = stubs = 0
        times = []
        for name, code, tests in dataset(folder / "datasets"):
            start = time.perf_counter()
            evidence = await tool.run(ToolInput(code, tests), around)
            times.append(time.perf_counter() - start)
            passed += evidence.passed
            tests_run += len(evidence.data.get("tests", []))
            stubs += (await tool.run(ToolInput(f"{code}\n{STUB}", tests), around)).passed
            if not evidence.passed:
                print(name, evidence.text)
        print(
            f"{dataset.__name__}: {passed}/{len(times)} references pass ({tests_run} tests), "
            f"{stubs} stubs pass, median {statistics.median(times) * 1000:.0f} ms"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    asyncio.run(main(parser.parse_args().data))
