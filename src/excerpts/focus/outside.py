"""Decides whether `focus` must look outside a page's main part, as for a shop's opening hours."""

from odysseus_web_mcp.excerpts.focus.question import read_question
from odysseus_web_mcp.excerpts.folding import fold_each


def is_answered_outside(main: str, full: str, question: str) -> bool:
    """Whether the rest has a word that the main part lacks, or more of them in one paragraph."""
    asked = read_question(question)
    inside = dict.fromkeys(main.split("\n\n"))
    rest = fold_each([paragraph for paragraph in full.split("\n\n") if paragraph not in inside])
    words = asked.words_in("".join(rest))
    if not words:
        return False
    paragraphs = fold_each(list(inside))
    if words - asked.words_in("".join(paragraphs)):
        return True
    most = max(len(asked.words_in(paragraph)) for paragraph in rest)
    return most > 1 and all(len(asked.words_in(paragraph)) < most for paragraph in paragraphs)
