"""The pace of requests to a provider or a site's API. The time is passed in."""

import math
from collections import deque


class TokenBucket:
    """Lets `burst` requests go at once, then one each `interval_s`, up to `per_minute` if given."""

    def __init__(self, interval_s: float, burst: int, per_minute: int = 0) -> None:
        self._latest = deque([-math.inf] * per_minute, per_minute)  # when the last ones went
        self._interval_s = interval_s
        self._slack_s = interval_s * (burst - 1)
        self.full_at = -math.inf

    def next_turn(self, now: float) -> float:
        minute_ends = self._latest[0] + 60 if self._latest else now
        return max(now, self.full_at - self._slack_s, minute_ends)

    def take(self, now: float) -> None:
        self._latest.append(now)
        self.full_at = max(self.full_at, now) + self._interval_s
