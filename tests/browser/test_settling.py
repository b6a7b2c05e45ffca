"""The rules on waiting, on a made-up clock."""

import pytest

from odysseus_web_mcp.browser.settling import PATIENCE_S, QUIET_S, PageSample, Settling

STEP_S = 0.02
WHOLE, SHORT = PageSample(1000, 1), PageSample(30, 2)
LOADING, BLANK = PageSample(8, 3, says_loading=True), PageSample(0, 0)


def settles_at(page):
    """`page` gives the sample and the number of requests at each moment."""
    settling = Settling(0)
    moments = (step * STEP_S for step in range(3000))
    return next((now for now in moments if settling.has_settled(now, *page(now))), None)


def about(seconds):
    return pytest.approx(seconds, abs=2.5 * STEP_S)


@pytest.mark.parametrize("sample", [WHOLE, SHORT])
def test_with_nothing_under_way_a_page_is_read_at_once(sample):
    assert settles_at(lambda now: (sample, 0)) == about(QUIET_S)


@pytest.mark.parametrize("sample", [LOADING, BLANK])
def test_with_nothing_to_show_a_request_is_awaited_however_long_it_takes(sample):
    assert settles_at(lambda now: (sample, 1) if now < 20 else (WHOLE, 0)) == about(20 + QUIET_S)


def test_a_long_poll_is_given_up_on():
    assert settles_at(lambda now: (WHOLE, 1)) == about(PATIENCE_S[False, False])
    assert settles_at(lambda now: (SHORT, 1)) == about(PATIENCE_S[True, False])


def test_only_a_timer_that_is_due_soon_is_awaited():
    def page(due):
        return lambda now: (PageSample(1000, 1, next_timer_s=due - now) if now < due else WHOLE, 0)

    assert settles_at(page(2)) == about(2 + QUIET_S)
    assert settles_at(page(30)) == about(QUIET_S)


@pytest.mark.parametrize(
    ("chars", "says_loading", "due", "skipped"),
    [(1000, False, 1, 1), (1000, False, 30, 0), (30, False, 1, 0), (1000, True, 1, 0)],
)
def test_only_a_page_that_looks_whole_skips_to_its_timer(chars, says_loading, due, skipped):
    settling, sample = Settling(0), PageSample(chars, 1, says_loading, next_timer_s=due)
    assert not settling.has_settled(0, sample, 0)
    assert settling.skip(sample) == skipped
    assert sum(settling.has_settled(0, sample, 0) + settling.skip(sample) for _ in range(9)) < 2.5


def test_text_that_only_churns_settles_and_text_that_grows_does_not():
    churning = settles_at(lambda now: (PageSample(1000, int(now * 20)), 0))
    assert churning == about(PATIENCE_S[False, False])
    assert settles_at(lambda now: (PageSample(1000 + int(now * 20), int(now * 20)), 0)) is None


def test_a_page_that_stays_on_its_loading_notice_is_called_unfinished():
    settling = Settling(0)
    assert not settling.has_settled(0, LOADING, 0)
    assert settling.has_settled(5, LOADING, 0) and settling.looks_unfinished
