import pytest

from tests.browser.rig import open_rig


@pytest.fixture(scope="module")
def rig():
    """One warm browser for a whole module, which may reach 127.0.0.1 and nothing else."""
    with open_rig() as rig:
        yield rig
