from contextlib import ExitStack

import pytest
import trio
from hypothesis import settings

from tests.support.launch import Server, environment
from tests.support.sites import Site
from tests.support.world import Simulation

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--rewrite-snapshots", action="store_true", help="write tests/snapshots/expected anew"
    )


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def forbidden():
    """A listener that the guard must keep every connection away from."""
    try:
        site = Site("127.0.0.2")
    except OSError:
        pytest.skip("this system has no 127.0.0.2")
    with site:
        yield site
    assert site.connections == 0


@pytest.fixture
def launch(tmp_path):
    with ExitStack() as servers:
        yield lambda **settings: servers.enter_context(
            Server(environment(tmp_path / "data", **settings))
        )


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One server for a whole module, with the default settings."""
    with Server(environment(tmp_path_factory.mktemp("data"))) as server:
        yield server


@pytest.fixture
def seed_scheduler(monkeypatch):
    """Left alone, Trio only reverses its batches. These private names give every order."""
    monkeypatch.setattr(trio._core._run, "_ALLOW_DETERMINISTIC_SCHEDULING", True)
    return trio._core._run._r.seed


@pytest.fixture
def sim(tmp_path, autojump_clock, monkeypatch):
    # pytest-trio uses its clock only for a test that names it. This is for all that use `sim`.
    monkeypatch.setattr(trio._core._run, "SystemClock", lambda: autojump_clock)
    return Simulation(tmp_path / "data")
