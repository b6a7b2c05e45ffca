"""One provider's health. No I/O and no clock: the time is passed in.

A provider is well, cooling down, or on probation. Each failure is a "strike". Once there are
enough in a row it cools down, twice as long each time. Then it is on probation, where one request
at a time probes it: an answer makes it well, and a strike cools it down again.

Being outrun by the next provider is the mildest strike. It may only be slow, so it is still
asked when nobody else has answered. So is one that failed for another server, unless it refused
that server: the fault may have been fixed since.
"""

import math
from dataclasses import dataclass

from odysseus_web_mcp.messages.search import Outcome

_HOUR = 3600.0
_LONGEST_ASKED_WAIT_S = 24 * _HOUR
_LONGEST_BACK_OFF_S = 6 * _HOUR
REFUSALS = (Outcome.RATE_LIMITED, Outcome.BLOCKED)


@dataclass(frozen=True, slots=True)
class _Penalty:
    """After how many failures in a row a provider cools down, and for how long."""

    after_strikes: int
    first_s: float
    longest_s: float


_PENALTIES = {
    Outcome.CANCELLED: _Penalty(2, 120, _HOUR),  # outrun
    Outcome.TIMEOUT: _Penalty(2, 30, _HOUR / 2),
    Outcome.ERROR: _Penalty(2, 15, _HOUR / 4),
    Outcome.RATE_LIMITED: _Penalty(1, 30, _HOUR),
    Outcome.BLOCKED: _Penalty(1, 60, _HOUR),
    Outcome.UNAUTHORIZED: _Penalty(1, _HOUR, 6 * _HOUR),
}
# For a cool-down that is known only by its cause, as another server's is.
PAST_FAULTS = {
    Outcome.CANCELLED: "it was slower than the next provider",
    Outcome.TIMEOUT: "it did not answer in time",
    Outcome.ERROR: "it failed",
    Outcome.RATE_LIMITED: "its rate limit or allowance was reached",
    Outcome.BLOCKED: "it blocked a search",
    Outcome.UNAUTHORIZED: "it refused the key, or wanted one",
}


class Health:
    """One provider's run of failures, and the cool-down that follows from it."""

    def __init__(self, backs_off: bool = False) -> None:
        """With `backs_off`, a wait that the provider asks for doubles each time it repeats."""
        self.cool_until = -math.inf
        self.cause = Outcome.OK
        self.on_probation = False
        self.strikes = 0
        self.repeats = 0  # cool-downs in a row
        self.is_adopted = False  # the cool-down is another server's
        self._backs_off = backs_off
        self._last_strike = -math.inf

    @property
    def state(self) -> tuple[float, int, int]:
        return self.cool_until, self.strikes, self.repeats

    def is_cooling(self, now: float, *, last_resort: bool) -> bool:
        return now < self.cool_until and not (last_resort and self._is_doubtful())

    def record(self, outcome: Outcome, sent: float, now: float, asked_wait_s: float | None) -> None:
        # Requests that were already on their way at the last strike tell us nothing new.
        is_new_evidence = sent >= self._last_strike
        penalty = _PENALTIES.get(outcome)
        if penalty is None and is_new_evidence:
            self.strikes = self.repeats = 0
            self.cool_until, self.on_probation = -math.inf, False
        elif penalty:
            if is_new_evidence:
                self.strikes += 1
                self._last_strike = now
            due = self.strikes >= penalty.after_strikes or self.on_probation
            if due and asked_wait_s is None and (is_new_evidence or now >= self.cool_until):
                self._cool(now + self._doubled(penalty.first_s, penalty.longest_s), outcome)
            elif asked_wait_s is not None and self._backs_off and is_new_evidence:
                asked_wait_s = max(asked_wait_s, self._doubled(asked_wait_s, _LONGEST_BACK_OFF_S))
        if asked_wait_s is not None:
            cause = outcome if penalty else Outcome.RATE_LIMITED
            self._cool(now + min(asked_wait_s, _LONGEST_ASKED_WAIT_S), cause)

    def adopt(self, cool_until: float | None, cause: Outcome, strikes: int, repeats: int) -> None:
        """Takes over what another server has found."""
        self.cool_until = -math.inf if cool_until is None else cool_until
        self.cause, self.strikes, self.repeats = cause, strikes, repeats
        self.on_probation, self.is_adopted = cool_until is not None, True

    def _is_doubtful(self) -> bool:
        return self.cause is Outcome.CANCELLED or (self.is_adopted and self.cause not in REFUSALS)

    def _doubled(self, first_s: float, longest_s: float) -> float:
        self.repeats += 1
        return min(first_s * 2.0 ** min(self.repeats - 1, 16), longest_s)

    def _cool(self, until: float, cause: Outcome) -> None:
        if not self._is_doubtful():
            until = max(until, self.cool_until)
        self.cool_until, self.cause, self.on_probation, self.is_adopted = until, cause, True, False
