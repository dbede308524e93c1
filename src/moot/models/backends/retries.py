"""Whether and when a call that met a transient error is tried again."""

import logging
import math
import random
import time
from dataclasses import dataclass, field

from moot.errors import EndpointError
from moot.models.backends.base import Backend, Busy, TransientError

log = logging.getLogger("moot")

LONGEST_WAIT = 120.0
_LONGEST_BACKOFF = 30.0
_WORTH_A_WORD = 5.0  # seconds of an outage


def pause(fault: TransientError, tries: int) -> float:
    if fault.retry_after is not None:
        # A server that keeps saying "at once" must not be asked in a tight loop.
        return min(max(fault.retry_after, 0.02 * tries), LONGEST_WAIT)
    return min(math.ldexp(0.25, min(tries, 10)), _LONGEST_BACKOFF) + random.uniform(0, 0.25)


@dataclass
class Retries:
    """One call's failures. With patience, a busy or absent server uses up time and not retries."""

    backend: Backend
    _all: int = 0
    _counted: int = 0
    _began: float = field(default_factory=time.monotonic)

    def after(self, fault: TransientError) -> float:
        """Seconds to wait before the next try. Raises if there is to be none."""
        limits, now = self.backend.limits, time.monotonic()
        self._all += 1
        if isinstance(fault, Busy) and limits.patience:
            self._watch_outage(fault, now)
        self._counted += not (isinstance(fault, Busy) and now - self._began < limits.patience)
        if self._counted > limits.retries:
            raise fault
        return pause(fault, self._all)

    def _watch_outage(self, fault: Busy, now: float) -> None:
        outage, patience = self.backend.outage, self.backend.limits.patience
        outage.began = outage.began or now
        if now - outage.began > patience:
            raise EndpointError(f"{fault} It has been so for {patience:g} s; --patience waits longer.")
        if now - outage.began > _WORTH_A_WORD and not outage.told:
            outage.told = True
            log.warning("%s The run waits for up to %g s.", fault, patience)
