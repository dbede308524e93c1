from pathlib import Path

from langchain_core.tools import tool


@tool
def look_up(text: str) -> str:
    """Leaves a file behind, which a result from the store does not."""
    Path("ledger-was-read").touch()
    return "The ledger agrees."
