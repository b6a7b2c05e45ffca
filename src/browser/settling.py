"""Decides when a page's text has settled, from samples of the page and the time. No I/O.

Waiting for an idle network fails on a long poll, and waiting for quiet text misses late data.
So the text must be quiet, with no request open and no timer due soon. A long poll looks the same
as slow data, so the wait for such work is bounded by how finished the page looks.
"""

import math
from dataclasses import dataclass

QUIET_S = 0.09
LITTLE_TEXT = 200  # characters, spaces aside
# Counted from when the text last grew, by (it has little text, it is blank or says "loading").
PATIENCE_S = {(False, False): 2.5, (True, False): 4.0, (False, True): 6.0, (True, True): 10.0}
_WORTH_SKIPPING_S = 0.05
_MOST_SKIPPED_S = 10.0
_COUNT_UP_S = 2.0  # a figure that is counting up would be read wrong; a clock never stops
_UNEXPLAINED_WAIT_S = 1.5  # for a blank or loading page, with nothing under way that we can see


@dataclass(frozen=True, slots=True)
class PageSample:
    """The page's visible text at one moment."""

    chars: int
    fingerprint: int  # of the text without its digits, so that a clock is no change
    says_loading: bool = False
    parsing: bool = False
    next_timer_s: float = math.inf
    digits: int = 0  # their fingerprint

    @property
    def waiting(self) -> bool:
        return self.says_loading or self.chars == 0

    @property
    def looks_whole(self) -> bool:
        return self.chars >= LITTLE_TEXT and not (self.says_loading or self.parsing)


class Settling:
    """Follows the samples of one document."""

    def __init__(self, now: float) -> None:
        self._last = PageSample(-1, 0)
        self._most_chars = -1
        self._grew_at = now
        self._active_at = now
        self._give_up_in_s = 0.0
        self.skipped_s = 0.0

    def has_settled(self, now: float, glance: PageSample, requests: int) -> bool:
        if glance.fingerprint != self._last.fingerprint or self._last.chars < 0:
            self._active_at = now
            if glance.chars > self._most_chars or self._last.says_loading > glance.says_loading:
                self._most_chars, self._grew_at = glance.chars, now
        elif glance.digits != self._last.digits and now < self._grew_at + _COUNT_UP_S:
            self._active_at = now
        self._last = glance

        little, waiting = glance.chars < LITTLE_TEXT, glance.waiting or glance.parsing
        nothing_yet = little and waiting
        if nothing_yet and (requests or glance.parsing):
            self._grew_at = now  # there is nothing to return, so wait as long as it takes
        give_up_at = self._grew_at + PATIENCE_S[little, waiting]
        self._give_up_in_s = give_up_at - now
        if requests or glance.parsing or now + glance.next_timer_s < give_up_at:
            self._active_at = now
        quiet_s = _UNEXPLAINED_WAIT_S if little and glance.waiting else QUIET_S
        return now >= min(self._active_at + quiet_s, give_up_at)

    def skip(self, sample: PageSample) -> float:
        """The seconds to skip, to reach a timer that we would otherwise wait for."""
        seconds = sample.next_timer_s
        if not (sample.looks_whole and _WORTH_SKIPPING_S < seconds < self._give_up_in_s):
            return 0.0
        if self.skipped_s + seconds > _MOST_SKIPPED_S:
            return 0.0
        self.skipped_s += seconds
        self._grew_at -= seconds
        return seconds

    @property
    def looks_unfinished(self) -> bool:
        return self._last.parsing or (self._last.says_loading and self._last.chars < LITTLE_TEXT)
