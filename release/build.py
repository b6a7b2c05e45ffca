"""Builds the MCPB bundle. With --owner, also the wheel and the MCP Registry's server.json.

    python3 release/build.py [--owner GITHUB_NAME] [--output dist]

It publishes nothing.
"""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VERSION = re.search(r'__version__ = "(.+)"', (ROOT / "src" / "__init__.py").read_text("utf-8"))[1]
BUNDLE = f"odysseus-web-mcp-{VERSION}.mcpb"


def stage_package(folder, owner):
    unwanted = shutil.ignore_patterns("__pycache__", "*.egg-info")
    shutil.copytree(ROOT / "src", folder / "src", ignore=unwanted)
    for name in ("pyproject.toml", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    readme = (ROOT / "README.md").read_text("utf-8")
    if owner:  # how the MCP Registry checks that a package is the owner's
        readme = readme.replace("mcp-name: io.github.OWNER/", f"mcp-name: io.github.{owner}/")
    (folder / "README.md").write_text(readme, "utf-8")


def write_bundle(folder, target):
    shutil.copy(ROOT / "release" / "start.py", folder)
    manifest = json.loads((ROOT / "release" / "manifest.json").read_text("utf-8"))
    (folder / "manifest.json").write_text(json.dumps(manifest | {"version": VERSION}, indent=2))
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [line for line in lines if line and not line.startswith("#")]
    project = (folder / "pyproject.toml").read_text("utf-8")
    # The host's uv picks the Python, and the user has no compiler: keep to those with wheels.
    project = project.replace('requires-python = ">=3.11"', 'requires-python = ">=3.11,<3.15"')
    project += (
        f"\n[tool.uv]\ncompile-bytecode = true\nconstraint-dependencies = {json.dumps(pins)}\n"
    )
    (folder / "pyproject.toml").write_text(project, "utf-8")
    with zipfile.ZipFile(target, "w") as bundle:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            # No file times, so that the same source gives the same hash.
            entry = zipfile.ZipInfo(path.relative_to(folder).as_posix())
            entry.external_attr = 0o100644 << 16
            bundle.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)


def registry_entry(owner, bundle):
    entry = json.loads((ROOT / "server.json").read_text("utf-8").replace("OWNER", owner))
    entry["packages"].append(
        {
            "registryType": "mcpb",
            "identifier": f"{entry['repository']['url']}/releases/download/v{VERSION}/{BUNDLE}",
            "fileSha256": hashlib.sha256(bundle.read_bytes()).hexdigest(),
            "transport": {"type": "stdio"},
        }
    )
    return entry


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--owner", help="the GitHub user or organisation that will publish it")
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    options = parser.parse_args()
    if options.owner and not re.fullmatch(r"[A-Za-z0-9-]+", options.owner):
        parser.error("--owner takes a GitHub name: letters, digits and hyphens")
    if options.owner and not shutil.which("uv"):
        parser.error("--owner needs uv on PATH, to build the wheel")
    output = options.output.absolute()
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("bundle", "wheel"):
            stage_package(Path(scratch, name), options.owner)
        write_bundle(Path(scratch, "bundle"), output / BUNDLE)
        print(output / BUNDLE)
        if options.owner:
            command = ["uv", "build", "--quiet", "--wheel", "--out-dir", output]
            subprocess.run(command, cwd=Path(scratch, "wheel"), check=True)
            entry = registry_entry(options.owner, output / BUNDLE)
            (output / "server.json").write_text(json.dumps(entry, indent=2) + "\n")
            print(*output.glob(f"*-{VERSION}-*.whl"), output / "server.json", sep="\n")


if __name__ == "__main__":
    main()
