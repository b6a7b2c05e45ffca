"""Shows how two commits' replies differ on the shared data, with their scores and CPU time.

    python -m benchmarks.compare main                    # against the work tree
    python -m benchmarks.compare 0675777 HEAD --sets pdf-dev cases --sample 0
    python -m benchmarks.compare main --arguments '{"view": "linked"}' --diff linked.diff

It exits with 1 if any reply differs. Both sides run on this environment's libraries.

A commit's replies are cached, with their times. For times that can be compared, use --fresh: the
sides then take turns on each input, under the same load. A time is that of a whole fetch in one
process, with the fake network's own work and without the trips to a worker.
"""

import argparse
import difflib
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean

from benchmarks import data_sets
from tests.support.transcript import as_text

ROOT = Path(__file__).resolve().parents[1]
SCRIPT = Path(__file__).with_name("fetching.py")
CACHE = Path.home() / ".cache" / "odysseus-web-mcp-compare"
SHOWN_LINES, SHOWN_WIDTH = 14, 200


def git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout


class Side:
    """A commit, or the work tree. Its process starts at the first reply that is not cached."""

    def __init__(self, commit, options, stack):
        self.name = commit or "work tree"
        self._commit, self._fresh, self._stack = commit, options.fresh, stack
        self._process = None
        self._cache = None
        if commit:
            # Commits that change only docs or tests share their replies.
            source = git("rev-parse", f"{commit}:src", f"{commit}:constraints.txt")
            self._cache = options.cache / _digest(source + SCRIPT.read_bytes())
            self._cache.mkdir(parents=True, exist_ok=True)

    def read(self, item, arguments):
        body = item.body()
        request = {
            "url": item.url,
            "content_type": item.content_type,
            "arguments": item.labels.get("arguments", {}) | arguments,
            "status": item.labels.get("status", 200),
            "size": len(body),
        }
        message = json.dumps(request).encode() + b"\n" + body
        if not self._cache:
            return json.loads(self._ask(message))
        cached = self._cache / _digest(message)
        if cached.exists() and not self._fresh:
            return json.loads(cached.read_bytes())
        result = json.loads(self._ask(message))
        # An internal error may only mean that this environment lacks one of the commit's libraries.
        if result["reply"].get("error", {}).get("code") != "internal":
            draft = cached.with_suffix(f".{os.getpid()}")  # another run may share the cache
            draft.write_text(json.dumps(result), "utf-8")
            draft.replace(cached)
        return result

    def _ask(self, message):
        self._process = self._process or self._start()
        self._process.stdin.write(message)
        self._process.stdin.flush()
        return self._process.stdout.readline() or sys.exit(f"{self.name} stopped: see above.")

    def _start(self):
        tree = ROOT
        if self._commit:
            tree = Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
            archive = git("archive", self._commit, "src", "tests/support", ".typing")
            subprocess.run(["tar", "-xf", "-", "-C", tree], input=archive, check=True)
        # .typing links the package's name to that tree's src, and wins over the installed one.
        paths = os.pathsep.join([str(tree), str(tree / ".typing")])
        env = os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}
        command, pipe = [sys.executable, "-P", SCRIPT], subprocess.PIPE
        return self._stack.enter_context(
            subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env)
        )


def _digest(data):
    return hashlib.sha256(data).hexdigest()[:24]


def compare_set(data_set, sides, options):
    """Prints the set's row, and returns the diff of each input that differs."""
    inputs = data_sets.load(data_set, options.sample)
    diffs, times, score_changes, failures = [], [], [], 0
    for item in inputs:
        results = [side.read(item, options.arguments) for side in sides]
        times.append([1000 * result["cpu_s"] for result in results])
        replies = [result["reply"] for result in results]
        failures += replies[1]["exit_code"]
        old, new = (as_text(reply).split("\n") for reply in replies)
        if old == new:
            continue
        title = item.key
        scores = [data_sets.score(item, reply.get("content", "")) for reply in replies]
        if scores[0] is not None and not options.arguments:
            score_changes.append(scores[1] - scores[0])
            title += f" (score {scores[0]:.3f} to {scores[1]:.3f})"
        diffs.append(list(difflib.unified_diff(old, new, item.key, title, n=1, lineterm="")))
    old_ms, new_ms = map(fmean, zip(*times, strict=True))
    score = f"{sum(score_changes) / len(inputs):+.4f}" if score_changes else ""
    counts = f"{len(inputs):>7}{failures:>7}{len(diffs):>7}"
    print(f"{data_set:<21}{counts}{score:>9}{old_ms:>9.1f}{new_ms:>9.1f}", flush=True)
    return diffs


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("old", help="a commit")
    parser.add_argument("new", nargs="?", help="a commit; the work tree if left out")
    data_sets.add_options(parser, data_sets.SETS, sample=30)
    parser.add_argument("--arguments", type=json.loads, default={}, help="for web_fetch, as JSON")
    parser.add_argument("--show", type=int, default=10, help="print the start of so many diffs")
    parser.add_argument("--diff", type=Path, help="write all the diffs to this file")
    parser.add_argument("--fresh", action="store_true", help="read cached inputs again")
    parser.add_argument("--cache", type=Path, default=CACHE)
    options = parser.parse_args()

    with ExitStack() as stack:
        sides = [Side(commit, options, stack) for commit in (options.old, options.new)]
        print(f"From {sides[0].name} to {sides[1].name}. Score and CPU are means for an input.")
        print(f"{'set':<21} inputs errors differ    score   old ms   new ms")
        diffs = [diff for name in options.sets for diff in compare_set(name, sides, options)]
    for diff in diffs[: options.show]:
        print("", *(line[:SHOWN_WIDTH] for line in diff[1:SHOWN_LINES]), sep="\n")
    if options.diff:
        options.diff.write_text("".join(f"{line}\n" for diff in diffs for line in diff), "utf-8")
    sys.exit(1 if diffs else 0)


if __name__ == "__main__":
    main()
