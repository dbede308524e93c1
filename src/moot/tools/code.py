"""The code runner: runs a draft in the sandbox, as a program or against tests."""

import json
from dataclasses import replace
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Literal

from pydantic import Field

from moot.tools import sandbox
from moot.tools.base import Evidence, Tool, ToolContext, ToolInput
from moot.tools.sandbox import evidence
from moot.tools.sandbox.suite import read_suite

REPORT_KB = 8  # the most that the result of one step can take


def check_tests(source: str) -> None:
    """Raises InputError, with the line and the fix, for a tests file that has a syntax error or no tests."""
    read_suite(source)


@cache
def _harness() -> dict[str, str]:
    found = (file for file in files("moot.tools.sandbox.harness").iterdir() if file.name.endswith(".py"))
    return dict(sorted((f"_harness/{file.name}", file.read_text(encoding="utf-8")) for file in found))


class CodeTool(Tool):
    mode: Literal["tests", "program"] = "tests"
    timeout: float = Field(600, gt=0, description="Seconds for one use, with the wait for a free core.")
    seconds: float = Field(30, gt=0, description="Seconds for the program, or for all the tests.")
    test_seconds: float = Field(5, gt=0, description="Seconds for one test.")
    memory_mb: int = Field(512, ge=64, description="Memory, for all processes together.")
    processes: int = Field(32, ge=2, description="Processes and threads at one time.")
    output_kb: int = Field(64, ge=1, description="What a program may print.")
    disk_mb: int = Field(16, ge=1, description="The size of each folder that it can write to.")

    def check(self, around: ToolContext) -> None:
        sandbox.choose(around.unsandboxed)

    def version(self, around: ToolContext) -> str:
        runner = sha256(json.dumps(_harness()).encode()).hexdigest()[:12]
        return f"{sandbox.choose(around.unsandboxed).version()}, runner {runner}"

    async def run(self, given: ToolInput, around: ToolContext) -> Evidence:
        backend = sandbox.choose(around.unsandboxed)
        limits = sandbox.Limits(self.seconds, self.memory_mb, self.processes, self.output_kb, self.disk_mb)
        try:
            if self.mode == "program":
                if not given.text.strip():
                    return Evidence(False, "There is no code to run.")
                job = sandbox.Job({"solution.py": given.text}, "solution", limits)
                return evidence.of_program(await sandbox.run(backend, job), limits)
            steps = [] if given.tests is None else read_suite(given.tests)
            if not given.text.strip():
                return evidence.of_nothing(steps)
            order = json.dumps({"code": given.text, "steps": steps, "seconds": self.test_seconds})
            # What the draft prints is thrown away, so the output is only the runner's report.
            limits = replace(limits, output_kb=REPORT_KB * (len(steps) + 1))
            job = sandbox.Job({**_harness(), "job.json": order}, "_harness.runner", limits)
            return evidence.of_tests(await sandbox.run(backend, job), steps, limits)
        except sandbox.SandboxError as error:
            return Evidence(False, f"The sandbox failed, so the code was not checked: {error}", broken=True)
