"""Pairs the labels in a strip of tabs with their panels, so that each label can head its panel.

They pair by ids, data attributes or the state that Alpine or Vue sets, or else by order. A panel
may carry its own label, as in `data-title`. Cases: tabs-labels, tabs-hidden-panel.
"""

import re
from itertools import chain, islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from odysseus_web_mcp.extract.html.walk.blocks import Layout
from odysseus_web_mcp.extract.html.walk.styles import effects_of
from odysseus_web_mcp.extract.html.walk.visibility import (
    NOT_CONTENT,
    Attributes,
    Visibility,
    class_traits,
    element_beside,
    hides_itself,
    lineage,
    short_text,
    style_hides,
)
from odysseus_web_mcp.text.characters import one_line

CLICK_ATTRIBUTES = frozenset(
    f"{event}{modifier}"
    for event in ("@click", "x-on:click", "v-on:click")
    for modifier in ("", ".prevent")
)
STRIP_CLASSES = """tabbed-labels nav-tabs nav-pills tabs tab-list tabs-list tablist tab-nav tabs-nav
    tab-bar tab-buttons tab-labels tab-links tabs-header ui-tabs-nav tabnav-tabs tabs__nav
    tabs__list wc-tabs tabs-menu w-tab-menu"""
PANEL_CLASSES = """tab-pane tab-panel tabpanel tab tab-item tab-content tabbertab tabber__panel
    code-tab tabs__panel"""
_SETS_STATE = re.compile(r"([\w.$]+) ?= ?['\"]?([\w#-]+)")
_TESTS_STATE = re.compile(r"([\w.$]+) ?===? ?['\"]?([\w#-]+)")
_COMPONENT = re.compile("-tab(?!le|ul|oo)")
_DIALOG = re.compile("modal|dialog|popup|overlay|drawer", re.IGNORECASE)
_MAX_TABS = 40
_MAX_LABEL_CHARS = 80
_MAX_STRIPS = 2000
_NO_BOX = frozenset({"input", "script", "style", "template", "link", "hr", "br", "-comment"})
_CONTROLS = frozenset({"a", "button", "label"})
_IN_LABEL = _CONTROLS | {"span", "i", "b", "svg", "img"}
_TARGETS = "aria-controls data-bs-target data-target data-tab data-value href panel id"
_PANEL_KEY = re.compile(r"name$|data-(?:value$|tab(?!le)|pane|content$)")
_TITLES = ("data-title", "data-tab-title", "data-label", "data-tab-name", "label", "title")
_SLIDE_NUMBER = re.compile(r"\d ?(?:/|\w+) ?\d|slide", re.IGNORECASE)
_TAB_ANCHOR = re.compile(r"#tabs?(?![a-z])[\w-]*")
_MAX_ANCHORS = 20
_PANEL_NAME = re.compile(r"(?<![a-z])tab(?!le)|pane|language-|x-show|v-show", re.IGNORECASE)

_Pairs = list[tuple[LexborNode, LexborNode]]  # labels and their panels


class Tabs:
    """The tab sets of one page. Elements are known by their mem_id."""

    def __init__(self) -> None:
        self.labels: set[int] = set()  # those that move to their panels
        self.panels: dict[int, tuple[str, int]] = {}  # the label, and the number of its set
        self._strips: set[int] = set()
        self._searched: set[int] = set()  # for panels with titles

    def is_label(self, label: LexborNode, is_declared: bool) -> bool:
        """Reads the strip that `label` may be in. A declared one calls itself tabs."""
        strip = _strip_around(label)
        if strip is not None:
            self.read(strip, is_declared)
        return label.mem_id in self.labels

    def read(self, strip: LexborNode, is_declared: bool) -> None:
        if strip.mem_id in self._strips or len(self._strips) > _MAX_STRIPS:
            return
        self._strips.add(strip.mem_id)
        labels = _boxes(strip)
        is_box = len(labels) == 2 and labels[0].tag == "div" and _holds_panels(labels[1])
        if is_box or (labels and labels[0].tag in ("ul", "nav")):  # the panels are beside it
            strip = labels[0]
            labels = _boxes(strip)
        if not labels or len(labels) > _MAX_TABS or any(x.tag != labels[0].tag for x in labels):
            return
        groups = _groups_after(strip)
        pairs = _by_state(labels, groups) or (_by_id(labels, groups) if is_declared else [])
        self._add(pairs or _by_order(labels, groups, is_declared))
        if is_declared and not self.labels.intersection(label.mem_id for label in labels):
            self._add_titled(labels)

    def read_component(self, group: LexborNode) -> None:
        """A custom element may hold tabs and panels side by side, or only panels with titles."""
        parts = _boxes(group, 2 * _MAX_TABS) if _COMPONENT.search(group.tag or "") else []
        if len(parts) < 2 or len(self._strips) > _MAX_STRIPS:
            return
        self._strips.add(group.mem_id)
        labels = [part for part in parts if (part.tag or "").endswith("-tab")]
        panels = [part for part in parts if "panel" in (part.tag or "")]
        if labels and panels:
            self._add(_by_id(labels, [panels]) or list(zip(labels, panels, strict=False)))
        else:
            self._add_titled(parts)

    def read_radio(self, label: LexborNode, after: LexborNode) -> None:
        """Tabs without scripts repeat a radio button, its label and its panel."""
        before, parent = element_beside(label, "prev"), label.parent
        is_radio = before is not None and before.attributes.get("type") == "radio"
        if is_radio and parent and _is_named_panel(after.attributes):
            self._strips.add(parent.mem_id)
            self._add([(label, after)])

    def is_panel(self, node: LexborNode, attributes: Attributes) -> bool:
        """One that no strip has named may have its label in an attribute, for a script to show."""
        is_new = node.mem_id not in self.panels and len(self._strips) <= _MAX_STRIPS
        parent = node.parent if is_new and _title(attributes) else None
        if parent is not None and parent.mem_id not in self._searched:
            self._searched.add(parent.mem_id)
            self._strips.add(node.mem_id)
            self._add_titled([box for box in _boxes(parent) if _is_named_panel(box.attributes)])
        return node.mem_id in self.panels

    def _add_titled(self, boxes: list[LexborNode]) -> None:
        titled = [box for box in boxes if _title(box.attributes)]
        for box in titled if len(titled) > 1 else ():
            title = _title(box.attributes)
            if box.first_child is not None and not _is_label(box):
                self.panels.setdefault(box.mem_id, (title, len(self._strips)))
                box.attrs["role"] = "tabpanel"

    def _add(self, pairs: _Pairs) -> None:
        texts = [_text(label) or _icon_title(label) for label, _ in pairs]
        if all(texts):
            for (label, panel), text in zip(pairs, texts, strict=True):
                self.labels.update(part.mem_id for part in (label, *_boxes(label, 2)))
                self.panels[panel.mem_id] = text, len(self._strips)
                # The walk looks closer at an element with a role, and shows a hidden panel.
                label.attrs["role"], panel.attrs["role"] = "tab", "tabpanel"


def declare_anchor_tabs(tree: LexborHTMLParser, layout: Layout, visibility: Visibility) -> bool:
    """After a walk: gives roles to a row of plain links to panels. If so, walk the page again.

    Such links look like a table of contents, until a target turns out hidden or named as a tab.
    """
    hidden = {f"#{node.id}" for node in visibility.withheld if node.id}
    hrefs = [href for href in hidden.intersection(layout.hrefs) if re.fullmatch(r"#[\w-]+", href)]
    if "tabs" in layout.anchors:  # as jQuery UI names its box
        hrefs += filter(_TAB_ANCHOR.fullmatch, layout.hrefs)
    if not hrefs or visibility.has_anchor_tabs:
        return False
    tabs = Tabs()
    for href in sorted(hrefs)[:_MAX_ANCHORS]:
        link = tree.css_first(f'a[href="{href}"]')
        strip = _strip_around(link) if link is not None else None
        if strip is not None:
            labels = _boxes(strip)
            pairs = _by_id(labels, _groups_after(strip))
            shown = sum(f"#{panel.id}" not in hidden for _, panel in pairs)
            is_set = 1 < len(labels) == len(pairs) and not any(_is_dialog(x) for _, x in pairs)
            if is_set and shown and labels[0].attrs.get("role") != "tab":
                tabs.read(strip, is_declared=True)
    visibility.has_anchor_tabs = bool(tabs.panels)
    return visibility.has_anchor_tabs


def is_declared_tab(tag: str, attributes: Attributes) -> bool:
    toggle = attributes.get("data-toggle") or attributes.get("data-bs-toggle")
    has_key = "data-tab" in attributes and tag in ("li", "a", "button")
    return attributes.get("role") == "tab" or has_key or toggle in ("tab", "pill")


def only_runs_script(attributes: Attributes) -> bool:
    """Whether it answers a click in Alpine or Vue, and leads to no other page."""
    href = attributes.get("href") or "#"
    return not CLICK_ATTRIBUTES.isdisjoint(attributes) and href.startswith(("#", "javascript:"))


def _is_dialog(node: LexborNode) -> bool:
    names = f"{node.tag} {node.attrs.get('role')} {node.attrs.get('class')}"
    return _DIALOG.search(names, 0, 400) is not None


def _strip_around(label: LexborNode) -> LexborNode | None:
    strip = label.parent
    is_wrapper = strip is not None and (strip.tag == "li" or len(_boxes(strip, 2)) == 1)
    return strip.parent if strip is not None and is_wrapper else strip


def _title(attributes: Attributes) -> str:
    title = next(filter(None, map(attributes.get, _TITLES)), "")
    if not title and attributes.get("role") == "tabpanel":
        title = attributes.get("aria-label") or ""
        title = "" if _SLIDE_NUMBER.search(title, 0, _MAX_LABEL_CHARS) else title
    return one_line(title) if len(title) <= _MAX_LABEL_CHARS else ""


def _is_label(box: LexborNode) -> bool:
    """Labels have titles too, as tooltips."""
    attributes = box.attributes
    if box.tag in _CONTROLS or box.tag == "li" or attributes.get("role") == "tab":
        return True
    is_tooltip = "title" in attributes and "pane" not in f"{box.tag} {attributes.get('class')}"
    return is_tooltip and all(x.tag in _IN_LABEL for x in _boxes(box, 3))


def _icon_title(label: LexborNode) -> str:
    """What a label that is only an icon says when it is pointed at."""
    for part in islice(label.traverse(), 4):
        attributes = part.attributes
        title = _title(attributes) or attributes.get("aria-label") or attributes.get("alt")
        if title:
            return one_line(title[:_MAX_LABEL_CHARS])
    return ""


def _boxes(parent: LexborNode, most: int = _MAX_TABS + 1) -> list[LexborNode]:
    children = islice(parent.iter(), 3 * most)
    return list(islice((child for child in children if child.tag not in _NO_BOX), most))


def _groups_after(strip: LexborNode) -> list[list[LexborNode]]:
    """Where the panels may be: after the strip or its wrapper, or in a box that follows it."""
    for node in lineage(strip, 4):
        following, sibling = [], node.next
        for _ in range(4 * _MAX_TABS):
            if sibling is None:
                break
            if sibling.is_element_node and sibling.tag not in _NO_BOX:
                following.append(sibling)
            sibling = sibling.next
        boxes = [box for box in following if box.tag != "button"]
        if boxes:
            inner = _boxes(boxes[0])
            return [boxes, inner, _boxes(inner[0]) if len(inner) == 1 else []]
    return []


def _by_id(labels: list[LexborNode], groups: list[list[LexborNode]]) -> _Pairs:
    panels: dict[str | None, LexborNode] = {}
    for panel in chain(*groups):
        for key, value in panel.attributes.items():
            if _PANEL_KEY.match(key):
                panels[value] = panel
        panels[panel.attrs.get("aria-labelledby")] = panels[panel.id] = panel
    pairs = []
    for label in labels:
        attributes = _label_attributes(label)
        names = [(attributes.get(key) or "").rpartition("#")[2] for key in _TARGETS.split()]
        name = next((name for name in names if name and name in panels), None)
        if name:
            pairs.append((label, panels[name]))
    return pairs if len({panel.mem_id for _, panel in pairs}) == len(pairs) else []


def _by_state(labels: list[LexborNode], groups: list[list[LexborNode]]) -> _Pairs:
    """In Alpine and Vue, a label sets `tab = 'a'`, and its panel shows if `tab === 'a'`."""
    states = []
    for label in labels:
        attributes = _label_attributes(label)
        script = "".join(attributes[key] or "" for key in CLICK_ATTRIBUTES.intersection(attributes))
        state = _SETS_STATE.search(script, 0, 100)
        if state is None:
            return []
        states.append(state.groups())
    panels = {}
    for panel in chain(*groups):
        condition = panel.attrs.get("x-show") or panel.attrs.get("v-show") or ""
        state = _TESTS_STATE.search(condition, 0, 100)
        if state:
            panels[state.groups()] = panel
    if not 1 < len(states) == len(panels.keys() & states):
        return []
    return [(label, panels[state]) for label, state in zip(labels, states, strict=True)]


def _label_attributes(label: LexborNode) -> Attributes:
    """Its own, and those of the link or button inside it."""
    control = next((x for x in _boxes(label, 2) if x.tag in _CONTROLS), label)
    return {**label.attributes, **control.attributes}


def _by_order(
    labels: list[LexborNode], groups: list[list[LexborNode]], is_declared: bool
) -> _Pairs:
    """As many panels as labels. They must be named as panels, or all hidden but one."""
    count = len(labels)
    for group in groups if count > 1 else ():
        panels = group[:count]
        if len(panels) < count or any(panel.tag != panels[0].tag for panel in panels):
            continue
        attributes = [panel.attributes for panel in panels]
        hidden = sum(map(hides_itself, attributes))
        are_named = all(map(_is_named_panel, attributes))
        if are_named and len(group) > count and _is_named_panel(group[count].attributes):
            continue
        if are_named or (hidden == count - 1 and (is_declared or len(group) == count)):
            return list(zip(labels, panels, strict=True))
    return []


def _holds_panels(box: LexborNode) -> bool:
    inside = _boxes(box, 2)
    return len(inside) == 2 and all(
        x.tag in ("div", "section") and _is_named_panel(x.attributes) for x in inside
    )


def _is_named_panel(attributes: Attributes) -> bool:
    names = " ".join([attributes.get("class") or "", attributes.get("role") or "", *attributes])
    return _PANEL_NAME.search(names[:400].replace("tabindex", "")) is not None


def _text(label: LexborNode) -> str:
    """The label's visible text, or "" if it is too much to be a label."""
    text = short_text(label, " ", _is_seen) if _is_seen(label) else ""
    return text if len(text) <= _MAX_LABEL_CHARS else ""


def _is_seen(node: LexborNode) -> bool:
    attributes = node.attributes
    classes = attributes.get("class") or ""
    if hides_itself(attributes) or class_traits(classes[:400]) & NOT_CONTENT:
        return False
    return not style_hides(node, attributes, effects_of(attributes.get("style") or ""))
