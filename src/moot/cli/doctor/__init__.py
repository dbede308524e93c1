"""What would spoil a run, found before the run."""

from moot.cli.doctor.examination import examine
from moot.cli.doctor.findings import Finding

__all__ = ["Finding", "examine"]
