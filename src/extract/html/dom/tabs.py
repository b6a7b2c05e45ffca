"""Pairs the labels in a strip of tabs with their panels, so that each label can head its panel."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.dom.styles import effects_of
from odysseus_web_mcp.extract.html.dom.visibility import (
    NOT_CONTENT,
    Attributes,
    class_traits,
    hides_itself,
    style_hides,
)
from odysseus_web_mcp.text.characters import one_line

_MAX_TABS = 40
_MAX_LABEL_CHARS = 80
_MAX_LABEL_NODES = 30
_MAX_STRIPS = 2000
_NO_BOX = frozenset({"input", "script", "style", "template", "link", "hr", "br", "-comment"})
_CONTROLS = frozenset({"a", "button", "label"})
_TARGETS = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_PANEL_NAME = re.compile(r"(?<![a-z])tab(?!le)|pane|language-|x-show|v-show", re.IGNORECASE)


class Tabs:
    """The tab sets of one page. Elements are known by their mem_id."""

    def __init__(self) -> None:
        self.labels: set[int] = set()  # those that move to their panels
        self.panels: dict[int, tuple[str, int]] = {}  # the label, and the number of its set
        self._strips: set[int] = set()

    def read_around(self, label: LexborNode, is_declared: bool) -> None:
        """Reads the strip that `label` may be in. A declared one calls itself tabs."""
        strip = label.parent
        if strip is not None and (strip.tag == "li" or len(_boxes(strip, 2)) == 1):
            strip = strip.parent
        if strip is not None:
            self.read(strip, is_declared)

    def read(self, strip: LexborNode, is_declared: bool) -> None:
        if strip.mem_id in self._strips or len(self._strips) > _MAX_STRIPS:
            return
        self._strips.add(strip.mem_id)
        labels = _boxes(strip)
        if len(labels) == 1 and labels[0].tag == "ul":
            labels = _boxes(labels[0])
        if not labels or len(labels) > _MAX_TABS or any(x.tag != labels[0].tag for x in labels):
            return
        groups = _groups_after(strip)
        pairs = _by_id(labels, groups) if is_declared else []
        pairs = pairs or _by_order(labels, groups, is_declared)
        texts = [_text(label) for label, _ in pairs]
        if all(texts):
            for (label, panel), text in zip(pairs, texts, strict=True):
                self.labels.update(part.mem_id for part in (label, *_boxes(label, 2)))
                self.panels[panel.mem_id] = text, len(self._strips)
                # The walk looks closer at an element with a role, and shows a hidden panel.
                label.attrs["role"], panel.attrs["role"] = "tab", "tabpanel"


def _boxes(parent: LexborNode, most: int = _MAX_TABS + 1) -> list[LexborNode]:
    children = islice(parent.iter(), 3 * most)
    return list(islice((child for child in children if child.tag not in _NO_BOX), most))


def _groups_after(strip: LexborNode) -> list[list[LexborNode]]:
    """Where the panels may be: after the strip or its wrapper, or in a box that follows it."""
    node: LexborNode | None = strip
    for _ in range(4):
        if node is None:
            break
        following, sibling = [], node.next
        for _ in range(4 * _MAX_TABS):
            if sibling is None:
                break
            if sibling.is_element_node and sibling.tag not in _NO_BOX:
                following.append(sibling)
            sibling = sibling.next
        if boxes := [box for box in following if box.tag != "button"]:
            inner = _boxes(boxes[0])
            return [boxes, inner, _boxes(inner[0]) if len(inner) == 1 else []]
        node = node.parent
    return []


def _by_id(
    labels: list[LexborNode], groups: list[list[LexborNode]]
) -> list[tuple[LexborNode, LexborNode]]:
    panels: dict[str | None, LexborNode] = {}
    for panel in (panel for group in groups for panel in group):
        panels[panel.attrs.get("aria-labelledby")] = panels[panel.id] = panel
    pairs = []
    for label in labels:
        control = next((x for x in _boxes(label, 2) if x.tag in _CONTROLS), label)
        attributes = {**label.attributes, **control.attributes}
        names = [(attributes.get(key) or "").rpartition("#")[2] for key in (*_TARGETS, "id")]
        if name := next((name for name in names if name and name in panels), None):
            pairs.append((label, panels[name]))
    return pairs if len({panel.mem_id for _, panel in pairs}) == len(pairs) else []


def _by_order(
    labels: list[LexborNode], groups: list[list[LexborNode]], is_declared: bool
) -> list[tuple[LexborNode, LexborNode]]:
    """As many panels as labels. They must be named as panels, or all hidden but one."""
    count = len(labels)
    for group in groups if count > 1 else ():
        panels = group[:count]
        if len(panels) < count or any(panel.tag != panels[0].tag for panel in panels):
            continue
        attributes = [panel.attributes for panel in panels]
        hidden = sum(hides_itself(each, each.get("class") or "") for each in attributes)
        are_named = all(map(_is_named_panel, attributes))
        if are_named and len(group) > count and _is_named_panel(group[count].attributes):
            continue
        if are_named or (hidden == count - 1 and (is_declared or len(group) == count)):
            return list(zip(labels, panels, strict=True))
    return []


def _is_named_panel(attributes: Attributes) -> bool:
    names = " ".join([attributes.get("class") or "", attributes.get("role") or "", *attributes])
    return _PANEL_NAME.search(names[:400].replace("tabindex", "")) is not None


def _text(label: LexborNode) -> str:
    """The label's visible text, or "" if it is too much to be a label."""
    parts: list[str] = []
    pending = [label]
    for _ in range(_MAX_LABEL_NODES):
        if not pending:
            text = one_line(" ".join(parts))
            return text if len(text) <= _MAX_LABEL_CHARS else ""
        node = pending.pop()
        if node.is_text_node:
            parts.append(node.text_content or "")
        elif node.tag not in _NO_BOX and node.tag != "svg":
            attributes = node.attributes
            classes, style = attributes.get("class") or "", attributes.get("style") or ""
            is_unseen = style_hides(node, attributes, effects_of(style))
            if not (
                is_unseen
                or hides_itself(attributes, classes)
                or class_traits(classes[:400]) & NOT_CONTENT
            ):
                pending += reversed(list(islice(node.iter(include_text=True), _MAX_LABEL_NODES)))
    return ""
