"""Every platform that we support installs without a compiler."""

import os
import shutil
import subprocess

import pytest

from tests.support.launch import ROOT

PLATFORMS = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
]


@pytest.mark.skipif(
    not (os.environ.get("TEST_INSTALLS") and shutil.which("uv")),
    reason="asks the package index: needs uv, and TEST_INSTALLS=1",
)
@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_pinned_dependencies_have_wheels(platform, python):
    command = "uv pip compile pyproject.toml --only-binary :all: --constraints constraints.txt"
    command += f" --extra render --python-platform {platform}"
    command += f" --python-version {python} --no-header --no-annotate"
    done = subprocess.run(command.split(), cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    assert set(done.stdout.split()) <= {line.partition(" ")[0] for line in lines}
