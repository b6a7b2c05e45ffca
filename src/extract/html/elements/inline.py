"""Styles that only HTML has. Each is given an element's text, and the text before it."""


def quoted(text: str, _before: str) -> str:
    return text if text[0] in "\"'“‘«„「" else f"“{text}”"


def footnote_mark(text: str, _before: str) -> str:
    return text if text[0] in "[(" else f"[{text}]"


def inline_note(text: str, before: str) -> str:
    """A footnote that is written inside its sentence. A short one is only a note's mark."""
    if not before or len(text) <= 8:
        return text
    return f"[Note: {text}]" if before.endswith(" ") else f" [Note: {text}]"


def unless_permalink(text: str, _before: str) -> str:
    """Drops the sign by which a heading links to itself, or a footnote back to its mark."""
    return "" if text.rstrip("\ufe0e\ufe0f") in ("¶", "#", "§", "🔗", "↩", "^", "↑") else text
