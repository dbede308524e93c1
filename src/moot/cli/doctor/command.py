"""moot doctor"""

import json
from argparse import Namespace
from dataclasses import asdict

from moot.cli.arguments import model_options
from moot.cli.doctor import examine
from moot.cli.terminal import count, printable
from moot.models.options import Options
from moot.workspace import Workspace


def main(args: Namespace) -> int:
    findings = []
    for finding in examine(Options.of(**model_options(args)), Workspace()):
        findings.append(finding)
        if not args.json:
            fix = f"\n{'':22}{finding.fix}" if finding.fix else ""
            print(printable(f"{finding.status:6}{finding.check:16}{finding.found}{fix}"), flush=True)
    faults = sum(finding.status == "fail" for finding in findings)
    if args.json:
        print(json.dumps({"ok": not faults, "findings": [asdict(finding) for finding in findings]}, indent=2))
    else:
        print(
            f"\n{count(faults, 'fault')} would spoil a run."
            if faults
            else "\nNothing found would spoil a run."
        )
    return 1 if faults else 0
