"""`find` in a long PDF, with a cursor that names a page.

Laying a page out can change how many matches it has. A count from the top would then skip or
repeat some, so the cursor counts only within the last page shown, which is laid out by then.
"""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import islice, takewhile

from odysseus_web_mcp.excerpts.find.phrases import find_phrase
from odysseus_web_mcp.excerpts.find.quotes import Occurrences
from odysseus_web_mcp.messages.excerpts import Budget, Excerpt, Form, Places


def find_from_page(
    text: str, phrase: str, budget: Budget, resume: str, places: Places | None, form: Form
) -> Excerpt:
    """`resume` is a page's number and how many of its matches were shown, such as `12_3`."""
    number, _, shown_on_page = resume.partition("_")
    pages = places.sections if places else ()
    page = next((page for page in pages if page.fragment == f"page={number}"), None)
    if not page or not shown_on_page.isdecimal():
        raise ValueError("not a place in this file")
    found = Occurrences(text, phrase)
    before = sum(1 for _ in takewhile(lambda span: span[0] < page.offset, found.spans()))
    skip = str(before + int(shown_on_page))
    excerpt = find_phrase(text, phrase, budget, skip, places, form)
    if not excerpt.resume:
        return excerpt
    starts = [start for start, _ in islice(found.spans(), int(excerpt.resume))]
    last = pages[bisect_right(pages, starts[-1], key=lambda page: page.offset) - 1]
    count = len(starts) - bisect_left(starts, last.offset)
    return replace(excerpt, resume=f"{last.fragment.removeprefix('page=')}_{count}")
