"""Shadow roots that a page declares in its markup. Case: shadow-slots."""

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk.sheets import apply_sheets


def compose(template: LexborNode) -> LexborNode | None:
    """Moves the host's children into their slots, and gives the first node of the shadow root."""
    host, root = template.parent, next(iter(template.template_fragments()), None)
    if host is None or root is None:
        return None
    apply_sheets(root)
    slots: dict[str, LexborNode] = {}
    for slot in root.css("slot"):
        slots.setdefault(slot.attributes.get("name") or "", slot)
    filled = set()
    # Those before the template have been read already.
    child = template.next
    while child is not None:
        following = child.next
        name = (child.attributes.get("slot") or "") if child.is_element_node else ""
        if name not in slots:
            if child.is_element_node and child.tag != "slot":
                child.attrs["hidden"] = ""
        elif name in filled or not (child.is_empty_text_node or child.is_comment_node):
            if name not in filled:
                filled.add(name)
                for fallback in list(slots[name].iter(include_text=True)):
                    fallback.decompose(recursive=False)
            slots[name].insert_child(child, move=True)
        child = following
    return root.first_child
