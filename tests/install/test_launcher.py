"""The launcher's lock and its choice of Python, with stand-ins for uv and for Python."""

import shutil
import subprocess
import sys

import pytest

from tests.support.launch import LAUNCHER, PATIENCE_S, needs_sh

pytestmark = needs_sh


@pytest.fixture
def checkout(tmp_path):
    """No uv and no Python works here, so a launch that gets the lock ends by saying so."""
    (tmp_path / "bin").mkdir()
    for name in ("uv", "python3", "python3.11", "python3.12", "python3.13", "python3.14"):
        stand_in(tmp_path, name, "exit 1")
    shutil.copy(LAUNCHER, tmp_path)
    return tmp_path


def stand_in(checkout, name, script):
    (checkout / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
    (checkout / "bin" / name).chmod(0o755)


def launch(checkout):
    command, env = [checkout / LAUNCHER.name, "--install"], {"PATH": str(checkout / "bin")}
    return subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("holder", ["{pid}", "{pid}@1", "not a process"])
def test_a_lock_whose_process_id_was_given_out_again_is_taken_over(checkout, holder):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        (checkout / ".venv.lock").symlink_to(holder.format(pid=stranger.pid))
        said = launch(checkout).communicate(timeout=PATIENCE_S)[1]
    assert "taking over" in said and "needs Python 3.11 to 3.14" in said
    assert not (checkout / ".venv.lock").is_symlink()


@pytest.mark.parametrize("host_gives_up", [False, True])
def test_a_launch_says_what_it_waits_for(checkout, host_gives_up):
    stand_in(checkout, "uv", f"until [ -e '{checkout}/go' ]; do sleep 0.05; done; exit 1")
    with launch(checkout) as first:
        assert "installing" in first.stderr.readline()
        if host_gives_up:  # the install goes on without the script
            first.kill()
            first.wait()
        with launch(checkout) as second:
            waiting = second.stderr.readline()
            holder = (checkout / ".venv.lock").readlink().name.partition("@")[0]
            (checkout / "go").touch()
            assert f"waiting for process {holder}," in waiting
            assert "installing" in second.stderr.read()


def test_a_lock_that_cannot_be_made_is_an_error_and_no_hang(checkout):
    stand_in(checkout, "ln", "echo No space left on device >&2; exit 1")
    assert "No space left" in launch(checkout).communicate(timeout=PATIENCE_S)[1]


def test_a_python_without_wheels_is_never_used(checkout):
    as_315 = f"""exec '{sys.executable}' -c "import sys; sys.version_info = (3, 15, 0)\n$2" """
    stand_in(checkout, "python3", f'[ "$1" = -c ] && {as_315}\ntouch "{checkout}/used"')
    assert "needs Python 3.11 to 3.14" in launch(checkout).communicate(timeout=PATIENCE_S)[1]
    assert not (checkout / "used").exists()
