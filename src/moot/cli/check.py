"""moot check"""

import json
import sys
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from moot.cli.terminal import call_range, printable
from moot.errors import FileError, InputError
from moot.spec import load_spec
from moot.workspace import Workspace


def main(args: Namespace) -> int:
    workspace = Workspace()
    _ = workspace.settings  # a broken moot.yaml would stop every run
    names = args.graphs or list(workspace.files("graphs"))
    width = max(map(len, names))
    rows: list[dict[str, Any]] = []
    for name in names:
        try:
            least, most = load_spec(name, workspace).calls
        except InputError as error:
            problems = [asdict(problem) for problem in error.problems] if isinstance(error, FileError) else []
            rows.append({"name": name, "ok": False, "error": str(error), "problems": problems})
            print(printable(str(error)), file=sys.stderr)
        else:
            rows.append({"name": name, "ok": True, "calls": {"least": least, "most": most}})
            if not args.json:
                print(f"ok  {name:<{width}}  {call_range(least, most)} per question")
    if args.json:
        print(json.dumps({"graphs": rows}, indent=2))
    return 0 if all(row["ok"] for row in rows) else 2
