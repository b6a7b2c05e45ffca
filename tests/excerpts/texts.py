"""Generated pages and budgets, for the properties that hold for any text."""

import json

from hypothesis import strategies as st

from odysseus_web_mcp.messages.excerpts import Budget

FRAGMENTS = [
    *(
        "apple ",
        "Apple pie. ",
        "banana ",
        "fail_after",
        "3.5",
        "日本語の文。",
        "ที่นี่",
        "Straße ",
        "İ",
    ),
    *("\n", "\n\n", "\r\n", " " * 45, "\t", "\x00", "\x1f", '"', "\\", "e\u0301", "\u200d", "ﬁ"),
    *("\n# apple\n", "\n## Two\n\n", "\n```py\n", "\n```\n", "\n[Page 7]\n", "[Page 1]\n", "\n- "),
    *("\n| a | apple |\n|---|---|\n| 1 | 2 |\n", "| apple | b |\n", "**", "_", "`", "[a](b)", "—"),
    *("apple and more words " * 25, "x" * 400, "\n1. ", "\napple\n: ", "\n\n  : ", "\x01" * 30),
]
pages = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=8), max_size=40).map("".join)
budgets = st.builds(
    Budget, st.integers(25, 80) | st.integers(25, 2000), st.none() | st.integers(150, 1500)
)


def within(content, budget):
    size = len(json.dumps(content, ensure_ascii=False).encode()) - 2
    return len(content) <= budget.chars and size <= (budget.json_bytes or size)


def filler(count, start=0):
    return "\n\n".join(
        f"Paragraph {number} rambles on over nothing much, as padding tends to."
        for number in range(start, start + count)
    )
