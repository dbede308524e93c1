"""moot export"""

from argparse import Namespace
from pathlib import Path

from moot.errors import InputError
from moot.export import FORMATS
from moot.spec import load_spec
from moot.workspace import Workspace


def main(args: Namespace) -> int:
    form = args.format or ("python" if str(args.output).endswith(".py") else "mermaid")
    text = FORMATS[form](load_spec(args.graph, Workspace()))
    if not args.output:
        print(text, end="")
        return 0
    try:
        with Path(args.output).open("x", encoding="utf-8") as out:
            out.write(text)
    except OSError as error:
        raise InputError(f"Cannot write {args.output}: {error.strerror}. Choose another path.") from None
    return 0
