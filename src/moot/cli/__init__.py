"""The `moot` command. Each subcommand imports what it needs only when it runs."""

import json
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from moot.cli.arguments import parser
from moot.errors import InputError, MootError


class _Notices(logging.Handler):
    """Looks stderr up for each record, so that a live display can keep its place."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    as_json = "--json" in words  # a guess, for a command line that cannot be parsed
    logging.getLogger("moot").handlers = [_Notices()]
    logging.getLogger("moot").propagate = False
    try:
        args = parser().parse_args(words)
        as_json = getattr(args, "json", False)
        status: int = import_module(f"moot.cli.{args.module}").main(args)
        sys.stdout.flush()
        return status
    except MootError as error:
        from moot.cli.terminal import printable

        print(f"moot: {printable(str(error))}", file=sys.stderr)
        if as_json:
            print(json.dumps({"error": str(error)}))
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("\nmoot: stopped. Finished calls are stored.", file=sys.stderr)
        if as_json:
            print(json.dumps({"error": "stopped"}))
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails too
        return 0
