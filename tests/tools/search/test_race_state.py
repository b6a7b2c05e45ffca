"""The race's rules, with no clock and no actors."""

import math

from odysseus_web_mcp.messages.search import Answer, Hit, Outcome, Query, Vertical
from odysseus_web_mcp.tools.search.race_state import RaceState

GOOD = Answer(Outcome.OK, (Hit("Trio", "https://a.example/", "", "any"),))


def race(names, **query):
    return RaceState(Query("trio", **query), names.split())


def test_the_next_starts_after_a_failure_or_a_second_of_silence():
    state = race("tavily brave serper")
    assert (state.advance(0), state.wake_at) == (["tavily"], 1)
    state.record("tavily", Answer(Outcome.ERROR), 0.25)
    assert [state.advance(now) for now in (0.25, 1, 1.25)] == [["brave"], [], ["serper"]]
    assert state.wake_at == math.inf
    state.time_out()
    assert [name for name, _ in state.with_outcome(Outcome.TIMEOUT)] == ["brave", "serper"]


def test_a_good_answer_cancels_the_chain_but_not_a_verticals_sources():
    state = race("tavily brave serper arxiv", vertical=Vertical.ACADEMIC)
    assert state.advance(0) + state.advance(1) == ["arxiv", "tavily", "brave"]
    state.record("tavily", GOOD, 1.5)
    assert (state.advance(1.5), state.running, state.wake_at) == ([], ["arxiv"], 4.5)
    assert state.answers["brave"].outcome is Outcome.CANCELLED
    assert (state.advance(4.5), state.running, state.cut_short) == ([], [], True)


def test_a_narrow_provider_ends_the_chain_only_with_enough_titles_for_the_query():
    for count, following in ((1, []), (2, ["bing"])):
        state = race("wikipedia bing", count=count)
        state.advance(0)
        state.record("wikipedia", GOOD, 0)
        assert state.advance(0) == following


def test_those_cooling_down_are_asked_once_more_unless_there_is_nothing_to_find():
    for outcome, again in ((Outcome.EMPTY, []), (Outcome.ERROR, ["tavily"])):
        state = race("tavily brave")
        for said in (Outcome.COOLING_DOWN, outcome):
            state.record(*state.advance(0), Answer(said), 0)
        assert state.advance(0) == again
    state.record("tavily", Answer(Outcome.COOLING_DOWN), 0)
    assert (state.advance(0), state.running) == ([], [])
