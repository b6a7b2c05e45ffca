"""Reports which main-content rule and which PDF repair changes which pages, and to what gain.

    python -m benchmarks.rules [--sets pdf-dev icdar-tables cases] [--sample 0] [--pages FILE]

An input is read once, to see which steps act on it, and again with each of those switched off.
A step's gain on a set is the mean score with it, less the mean without it. Steps are tried one at
a time, so two that cover for each other both look idle. The unit tests' inputs are not read.

The packaged model was trained on the HTML sets, so it leaves the rules less to mend than on new
pages. `--folds` takes the models of `train_main_content --folds`, which have not seen the page.

Steps are found by their names, in whichever module they live.
"""

import argparse
import itertools
import json
import pkgutil
import sys
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks import data_sets, fetching, wcxb

PACKAGE = "odysseus_web_mcp"
PDF_PAGES = "1-12"  # so that one book doesn't take most of the time


def _unchanged(first, *rest):
    return first


def _nothing(*arguments):
    return []


# Each repair, and what stands in for it when it is off.
PDF_REPAIRS = {
    "find_line_numbers": _nothing,
    "name_unmapped_glyphs": _nothing,
    "mark_struck_words": _nothing,
    "join_drop_caps": _unchanged,
    "shorten_leaders": _unchanged,
    "find_spaced_tables": _nothing,
    "lattices": _nothing,
    "stacks": _nothing,
    "_aligned_areas": _nothing,
    "_axes": _nothing,
    "_bars": _nothing,
    "is_legend": _nothing,
    "_cuts_sentences": _nothing,
    "_holds_rows": _nothing,
    "_spread_down": _nothing,
    "_spread_across": _nothing,
    "untangle_columns": _unchanged,
    "_is_ragged": _nothing,
    "_split_asides": lambda lines: ([], lines, []),
    "_split_columns": lambda lines: [lines],
    "_looks_like_heading": _nothing,
    "join_broken_blocks": lambda blocks, size: list(blocks),
    "with_titles": lambda text, *rest: (text, ""),
    "read_tables": lambda lines, layout: ((), False),
    "_is_vertical": _nothing,
}


def modules_under(folder):
    package = import_module(f"{PACKAGE}.extract.{folder}")
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    return [import_module(module.name) for module in found]


def named(name, modules):
    return next(vars(module)[name] for module in modules if name in vars(module))


@contextmanager
def replaced(name, value, modules):
    """In the module that defines the name, and in each that imports it."""
    with ExitStack() as stack:
        for module in modules:
            if name in vars(module):
                stack.enter_context(patch.object(module, name, value))
        yield


class ContentRules:
    def __init__(self, folds):
        self._modules = modules_under("html")
        self._rules = named("RULES", self._modules)
        self.names = [rule.__name__ for _, rule in self._rules]
        self._models = []
        if folds:
            load = named("Model", self._modules).from_arrays
            self._models = [load(np.load(folds / f"{fold}.npz")) for fold in range(wcxb.FOLDS)]

    @contextmanager
    def watched(self, acted):
        def watch(action, name):
            def watching(page, blocks):
                before = np.array([page.kept, page.eligible])
                action(page, blocks)
                if not np.array_equal(before, [page.kept, page.eligible]):
                    acted.add(name)

            return watching

        rules = [(watch(action, rule.__name__), rule) for action, rule in self._rules]
        with replaced("RULES", rules, self._modules):
            yield

    def without(self, name):
        rules = [(action, rule) for action, rule in self._rules if rule.__name__ != name]
        return replaced("RULES", rules, self._modules)

    def model_for(self, item):
        if not self._models:
            return ExitStack()
        model = self._models[wcxb.fold_of(item.url)]
        return replaced("packaged_model", lambda: model, self._modules)


class PdfRepairs:
    def __init__(self):
        self._modules = modules_under("pdf")
        present = {name for module in self._modules for name in vars(module)}
        self.names = [name for name in PDF_REPAIRS if name in present]
        if missing := PDF_REPAIRS.keys() - present:
            sys.exit(f"Rename or remove these in PDF_REPAIRS: {', '.join(sorted(missing))}")

    @contextmanager
    def watched(self, acted):
        """Many repairs work in place, so any that is called counts as acting."""

        def watch(name, repair):
            def watching(*arguments, **keywords):
                acted.add(name)
                return repair(*arguments, **keywords)

            return watching

        with ExitStack() as stack:
            for name in self.names:
                watching = watch(name, named(name, self._modules))
                stack.enter_context(replaced(name, watching, self._modules))
            yield

    def without(self, name):
        return replaced(name, PDF_REPAIRS[name], self._modules)


async def try_steps(sim, item, steps):
    """For each step that changes this input's content, its gain, or None if there is no truth."""
    body, paddings = item.body(), itertools.count()
    arguments = {"pages": PDF_PAGES} if isinstance(steps, PdfRepairs) else {}

    async def read():
        # Spaces at the end make it a new file, so that no cache answers for it.
        padded = body + b" " * next(paddings)
        url = item.url.partition("#")[0]
        reply = await fetching.fetch_whole(sim, url, padded, item.content_type, arguments)
        return reply.get("content", "")

    acted, gains = set(), {}
    with steps.watched(acted):
        usual = await read()
    usual_score = data_sets.score(item, usual)
    for name in acted:
        with steps.without(name):
            content = await read()
        if content != usual:
            score = data_sets.score(item, content)
            gains[name] = None if score is None else usual_score - score
    return gains


async def measure(inputs, rules, repairs):
    """For each step, the inputs that it changes, each with its gain."""
    changes = defaultdict(list)
    async with fetching.warm_simulation() as sim:
        for item in inputs:
            with rules.model_for(item):
                gains = await try_steps(sim, item, repairs if item.path.suffix == ".pdf" else rules)
            for name, gain in gains.items():
                changes[name].append((item, gain))
    return changes


def report(name, changed, sizes):
    print(f"\n{name}: changes {len(changed)}")
    for data_set, size in sizes.items():
        own = [(gain, item.name) for item, gain in changed if item.data_set == data_set]
        if not own:
            continue
        if own[0][0] is None:
            detail = " ".join(page for _, page in own[:8])
        else:
            gains = [gain for gain, _ in own]
            better, worse = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
            detail = f"gain {sum(gains) / size:+.4f}, {better} better, {worse} worse"
            for label, (gain, page) in (("best", max(own)), ("worst", min(own))):
                detail += f"; {label} {page} {gain:+.2f}"
        print(f"  {data_set:<21}{len(own):>4} of {size:<5}{detail}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    sets = (*data_sets.HTML_SETS, *data_sets.PDF_SETS, *data_sets.CASE_SETS)
    data_sets.add_options(parser, sets, sample=100)
    parser.add_argument("--folds", type=Path, help="the models of train_main_content --folds")
    parser.add_argument("--pages", type=Path, help="write every changed page here, as JSON")
    options = parser.parse_args()

    loaded = {name: data_sets.load(name, options.sample) for name in options.sets}
    inputs = [item for items in loaded.values() for item in items]
    rules, repairs = ContentRules(options.folds), PdfRepairs()
    changes = fetching.run(measure, inputs, rules, repairs)
    sizes = {name: len(items) for name, items in loaded.items()}
    is_pdf = [item.path.suffix == ".pdf" for item in inputs]
    names = [*([] if all(is_pdf) else rules.names), *(repairs.names if any(is_pdf) else [])]
    for name in names:
        report(name, changes[name], sizes)
    if options.pages:
        pages = {name: {item.key: gain for item, gain in changes[name]} for name in names}
        options.pages.write_text(json.dumps(pages, indent=1), "utf-8")


if __name__ == "__main__":
    main()
