"""What would spoil a run, found before the run."""

from moot.doctor.examination import examine
from moot.doctor.findings import Finding

__all__ = ["Finding", "examine"]
