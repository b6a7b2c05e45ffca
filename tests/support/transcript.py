"""A reply as text that reads well in a diff."""

import json

# These change with the run or with the store, and say nothing of how a page was read.
_UNSTEADY = {"evidence_id", "next_cursor", "fetched_at", "cache"}


def as_text(reply):
    """A line for each field and each link, and then the content as it is."""
    lines = []
    for name, value in reply.items():
        if name in _UNSTEADY or name == "content":
            continue
        if name == "image":
            value = {key: item for key, item in value.items() if key != "data"}
        for item in value if isinstance(value, list | tuple) else [value]:
            lines.append(f"{name}: {json.dumps(item, ensure_ascii=False)}")
    return "\n".join([*lines, "", reply.get("content", ""), ""])
