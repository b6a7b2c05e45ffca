"""Finds the elements that a stranger's selectors name, within a budget of work.

lexbor matches each compound, such as `p.note:not([lang])`. We follow the combinators between them,
since it would try every chain of ancestors, which takes exponential time on a deep page.
"""

import re
from collections.abc import Iterable
from functools import cached_property

from selectolax.lexbor import LexborNode, SelectolaxError

from odysseus_web_mcp.extract.html.walk.css_rules import split_selectors

Found = dict[int, LexborNode]  # by mem_id

_ESCAPE = r"\\[0-9a-fA-F]{1,6} ?|\\."
NAME = rf"[.#](?:[\w-]++|{_ESCAPE})++"
BRACKETS = r"\[[^\[\]]*+\]|\((?:[^()]++|\([^()]*+\))*+\)"
_NAMES = re.compile(f"({NAME})|{BRACKETS}")
_STEP = re.compile(rf"\s*+([>+~]?)\s*+((?:[^\s>+~\[(\\]++|{_ESCAPE}|{BRACKETS})++)")
_ESCAPED = re.compile(_ESCAPE)
_SIMPLE = re.compile(rf"{NAME}|\[[^\[\]]*+\]|:where(?:{BRACKETS})|:nth[\w-]++\([^()]*+\)|:?[\w-]++")
_SEARCHES_INSIDE = re.compile(r":has\(|\([^()]*[\w\]*)](?:\s*[>~]|\s+[\w.#\[*:])|\bof\s")
_HAS = re.compile(r":not\(:has\(([^()]*+)\)\)|:has\(((?:[^()]++|\([^()]*+\))*+)\)|" + BRACKETS)
_CHOICE = re.compile(r":(is|where|not)\(((?:[^()]++|\([^()]*+\))*+)\)|" + BRACKETS)
_COUNTS_SIBLINGS = re.compile(":nth-|-of-type")
MAX_CHARS = 500
_VISITS_PER_STEP = 16  # lexbor visits about so many elements while we take one step


class SelectorBudget:
    """Steps of work, each about a microsecond."""

    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int) -> bool:
        self.left -= steps
        return self.left > 0


def steps_of(selector: str) -> list[tuple[str, str]]:
    """Each compound, after the combinator that leads to it."""
    return _STEP.findall(selector)


def names_in(selector: str) -> list[str]:
    """The `.classes` and `#ids` that must be on the page for it to match."""
    names = list(filter(None, _NAMES.findall(selector)))
    return [_ESCAPED.sub(_unescaped, name) for name in names] if "\\" in selector else names


def _unescaped(escape: re.Match[str]) -> str:
    try:
        return chr(int(escape[0][1:], 16))
    except ValueError:
        return escape[0][1:]


def names_of(node: LexborNode) -> list[str]:
    attrs = node.attributes
    classes = [f".{name}" for name in (attrs.get("class") or "").split()]
    return [node.tag or "", f"#{attrs.get('id')}", *classes]


def specificity(selector: str) -> tuple[int, int, int]:
    parts = [x for x in _SIMPLE.findall(selector) if not x.startswith((":where", ":not", ":is"))]
    ids, classes = sum(x[0] == "#" for x in parts), sum(x[0] in ".[:" for x in parts)
    return ids, classes, len(parts) - ids - classes


class Matcher:
    """Selects in one tree."""

    def __init__(self, root: LexborNode, budget: SelectorBudget) -> None:
        self._root, self.budget = root, budget
        self._compounds: dict[str, Found] = {}

    @cached_property
    def _by_class(self) -> dict[str, list[LexborNode]]:
        """By the whole attribute, of which a page has far fewer than it has elements."""
        found: dict[str, list[LexborNode]] = {}
        for node in self._root.css("[class]"):
            found.setdefault(node.attrs.get("class") or "", []).append(node)
        return found

    @cached_property
    def _holders(self) -> dict[str, list[list[LexborNode]]]:
        found: dict[str, list[list[LexborNode]]] = {}
        for classes, nodes in self._by_class.items():
            for name in classes.split():
                found.setdefault(f".{name}", []).append(nodes)
        for node in self._root.css("[id]"):
            found.setdefault(f"#{node.id}", []).append([node])
        return found

    @cached_property
    def _size(self) -> int:
        return len(self._root.css("*"))

    @cached_property
    def _has_long_rows(self) -> bool:
        """lexbor counts an element's siblings anew for each element."""
        return self._root.css_first(":nth-child(300)") is not None

    def has(self, name: str) -> bool:
        return name in self._holders

    def select(self, selector: str, among: Found | None = None) -> Found:
        """Nothing for a selector that is invalid or too costly."""
        if len(selector) > MAX_CHARS or not all(map(self.has, names_in(selector))):
            return {}
        steps = steps_of(selector)
        subjects = self._compound(steps[-1][1]) if steps else {}
        if among is not None and self.budget.spend(min(len(subjects), len(among)) // 8):
            subjects = {key: subjects[key] for key in subjects.keys() & among.keys()}
        # First from the subjects outwards, since few of a page's `div`s can lead to one.
        candidates = [subjects]
        for number in range(len(steps) - 1, 0, -1):
            nodes = self._compound(steps[number - 1][1]) if candidates[0] else {}
            if number > 1 and len(nodes) > len(candidates[0]):
                leading = self._leading_to(candidates[0].values(), steps[number][0])
                nodes = {key: nodes[key] for key in leading if key in nodes}
            if not nodes:
                return {}
            candidates.insert(0, nodes)
        found = candidates[0]
        for (combinator, _), nodes in zip(steps[1:], candidates[1:], strict=True):
            found = self._related(nodes, combinator, found) if found else {}
        return found if self.budget.spend(5 * len(found)) else {}

    def outermost(self, nodes: Found) -> Found:
        inner = self._related(nodes, "", nodes)
        is_known = self.budget.left > 0
        return {key: node for key, node in nodes.items() if is_known and key not in inner}

    def _compound(self, compound: str) -> Found:
        if compound not in self._compounds:
            nodes = self._search(compound)
            self.budget.spend(len(nodes))
            self._compounds[compound] = {node.mem_id: node for node in nodes}
        return self._compounds[compound]

    def _search(self, compound: str) -> list[LexborNode]:
        if compound in self._holders and compound.count(".") + compound.count("#") == 1:
            return [node for nodes in self._holders[compound] for node in nodes]
        conditions = [x for x in _HAS.finditer(compound) if x.lastindex]
        if conditions:
            return self._having(compound, conditions[0])
        for choice in _CHOICE.finditer(compound):
            if choice[1] and _SEARCHES_INSIDE.search(choice[0]):
                return self._choosing(compound, choice)
        visits = self._size * (1 + len(compound) // 20)
        if _COUNTS_SIBLINGS.search(compound):
            visits *= self._size // 2 if self._has_long_rows else 10
        steps = visits // _VISITS_PER_STEP
        if steps > self.budget.left or _SEARCHES_INSIDE.search(compound):
            return []
        self.budget.spend(steps)
        try:
            return self._root.css(compound)
        except SelectolaxError:
            return []

    def _choosing(self, compound: str, choice: re.Match[str]) -> list[LexborNode]:
        """For `:is()` or `:not()` with combinators inside."""
        nodes = self._compound(compound[: choice.start()] + compound[choice.end() :] or "*")
        chosen = {key for x in split_selectors(choice[2]) for key in self.select(x, nodes)}
        if not self.budget.spend(len(nodes)):
            return []
        return [node for key, node in nodes.items() if (key in chosen) != (choice[1] == "not")]

    def _having(self, compound: str, condition: re.Match[str]) -> list[LexborNode]:
        """For `:has()`, which lexbor would try anew on all that is inside each element."""
        rest = compound[: condition.start()] + compound[condition.end() :]
        nodes = self._compound(rest or "*")
        holders: set[int] = set()
        for relative in (condition[1] or condition[2] or "").split(",") if nodes else ():
            leading = set(nodes)  # nothing is left of a condition that named only a state
            for number, (combinator, inner) in enumerate(reversed(steps_of(relative))):
                found = self._compound(inner)
                starts = [node for key, node in found.items() if not number or key in leading]
                leading = self._leading_to(starts, combinator)
            holders |= leading
        if not self.budget.spend(len(nodes)):
            return []
        return [node for key, node in nodes.items() if (key in holders) != bool(condition[1])]

    def _leading_to(self, nodes: Iterable[LexborNode], combinator: str) -> set[int]:
        """Their parents, ancestors or earlier siblings."""
        side = "prev" if combinator in ("+", "~") else "parent"
        found: set[int] = set()
        for node in nodes:
            other = getattr(node, side)
            while self.budget.spend(1) and other is not None and other.mem_id not in found:
                found.add(other.mem_id)
                if combinator in (">", "+") and other.is_element_node:
                    break
                other = getattr(other, side)
        return found

    def _related(self, nodes: Found, combinator: str, others: Found) -> Found:
        """The nodes that have one of `others` as a parent, an ancestor or an earlier sibling."""
        side = "prev" if combinator in ("+", "~") else "parent"
        known = dict.fromkeys(others, True)  # whether an element is one of them, or leads to one
        found = {}
        self.budget.spend(len(others) // 8)
        for key, node in nodes.items():
            path = []
            other = getattr(node, side)
            while other is not None and other.mem_id not in known:
                if combinator in (">", "+") and other.is_element_node:
                    other = None
                    break
                path.append(other.mem_id)
                other = getattr(other, side)
            is_related = other is not None and known[other.mem_id]
            for step in path:
                known[step] = is_related
            if not self.budget.spend(1 + len(path)):
                return {}
            if is_related:
                found[key] = node
        return found
