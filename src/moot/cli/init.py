"""moot init"""

from argparse import Namespace

from moot.cli.terminal import count
from moot.errors import InputError
from moot.workspace import Workspace
from moot.workspace.folders import typed_path


def main(args: Namespace) -> int:
    folder = typed_path(args.folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        written = Workspace(folder).fill()
    except OSError as error:
        raise InputError(f"Cannot write {error.filename}: {error.strerror}. Choose another folder.") from None
    print(f"Wrote {count(len(written), 'file')} to {folder.resolve()}, and kept any that were there.")
    print(
        "Run moot from that folder. Edit a file to change the next run; delete it to get the built-in back."
    )
    return 0
