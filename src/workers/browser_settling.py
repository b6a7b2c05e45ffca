"""When a page's text has settled. No I/O: it is shown what the page looks like, and the time.

An idle network is no sign, since a long poll never ends, and neither is quiet text alone, since
data may be on its way. So the text must be quiet, with nothing under way that could change it:
a request, or a timer that is due soon. Nobody can tell a long poll from slow data, so patience
with such work depends on how finished the page looks.
"""

import math
from dataclasses import dataclass

QUIET_S = 0.12
LITTLE_TEXT = 200  # characters, spaces aside
PATIENCE_S = 2.5  # since the text last grew, with a page that looks finished
DOUBTFUL_PATIENCE_S = 6.0  # with one that has little text, or says that it is loading
_UNEXPLAINED_WAIT_S = 1.5  # for a blank or loading page, with nothing under way that we can see


@dataclass(frozen=True, slots=True)
class Glance:
    chars: int
    fingerprint: int  # of the text without its digits, so that a clock is no change
    says_loading: bool = False
    parsing: bool = False
    next_timer_s: float = math.inf


class Settling:
    def __init__(self, now: float) -> None:
        self._last = Glance(-1, 0)
        self._most_chars = -1
        self._grew_at = now
        self._active_at = now

    def has_settled(self, now: float, glance: Glance, requests: int) -> bool:
        if glance.fingerprint != self._last.fingerprint or self._last.chars < 0:
            self._active_at = now
            if glance.chars > self._most_chars or self._last.says_loading > glance.says_loading:
                self._most_chars, self._grew_at = glance.chars, now
        self._last = glance

        waiting = glance.chars == 0 or glance.says_loading
        doubts = (glance.chars < LITTLE_TEXT) + waiting
        if doubts == 2 and (requests or glance.parsing):
            self._grew_at = now  # there is nothing to return yet, so wait as long as it takes
        give_up_at = self._grew_at + (DOUBTFUL_PATIENCE_S if doubts else PATIENCE_S)
        if glance.parsing:
            give_up_at = self._grew_at + DOUBTFUL_PATIENCE_S
        if requests or glance.parsing or now + glance.next_timer_s < give_up_at:
            self._active_at = now
        quiet_s = _UNEXPLAINED_WAIT_S if doubts == 2 else QUIET_S
        return now >= min(self._active_at + quiet_s, give_up_at)

    @property
    def looks_unfinished(self) -> bool:
        return self._last.parsing or (self._last.says_loading and self._last.chars < LITTLE_TEXT)
