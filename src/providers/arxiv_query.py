"""A query in arXiv's own syntax: paper ids, fields such as `au:Hinton`, and operators."""

import re

from odysseus_web_mcp.providers.common import query_text
from odysseus_web_mcp.text.characters import one_line

FIELD = re.compile(r'(?<![^\s(])(-?)(ti|au|abs|co|jr|cat|rn|all):("[^"]+"|[^\s"()]+)')
_TOKEN = re.compile(rf'{FIELD.pattern}|-?"[^"]*"|[()]|[^\s()]+')
_OPERATORS = {"AND": "AND", "OR": "OR", "ANDNOT": "ANDNOT", "NOT": "ANDNOT"}
_MAX_WORDS = 12
_MONTH = r"\d\d(?:0[1-9]|1[0-2])"
_OLD_ARCHIVES = r"[a-z]+-(?:ph|th|ex|lat|mat|qc|bio|alg|geom|lg|dyn|int|sol|sys|org|gas|ga|an)"
_PAPER_ID = re.compile(
    r"(?i)(?:arxiv[:.]|arxiv\.org/(?:abs|pdf|html)/|(?<![\w./-]))"
    rf"(?:({_MONTH}\.\d{{4,5}})|({_OLD_ARCHIVES}|cs|math|nlin|physics)(?:\.[a-z-]+)?(/{_MONTH}\d{{3}}))"
    r"(v\d+)?(?!\w|\.\d)",
    re.ASCII,
)


def paper_ids(text: str) -> list[str]:
    """New (`1706.03762v5`) or old (`hep-th/9901001`), alone, in a link or among other words."""
    return list(dict.fromkeys("".join(parts).lower() for parts in _PAPER_ID.findall(text)))


def search_query(text: str) -> str:
    """Every main word must match, unless the text has arXiv's own fields or operators."""
    if not FIELD.search(text) and not re.search(r"\s(?:OR|ANDNOT)\s", text):
        return " AND ".join(_terms(text)[:_MAX_WORDS])
    text = one_line(query_text.site_operators(text).text)
    groups: list[list[str]] = [[]]  # the clauses within each open bracket
    operators = ["AND"]  # and the operator that will join its next clause

    def add(clause: str, operator: str = "") -> None:
        if clause and (groups[-1] or operator != "ANDNOT"):  # ANDNOT can't come first
            groups[-1] += [operator or operators[-1], clause] if groups[-1] else [clause]
            operators[-1] = "AND"

    def close_bracket() -> None:
        clauses, _ = groups.pop(), operators.pop()
        add(f"({' '.join(clauses)})" if clauses else "")

    for token in _TOKEN.finditer(text):
        if token[2]:
            add(f"{token[2]}:{token[3]}", "ANDNOT" if token[1] else "")
        elif token[0] in _OPERATORS:
            operators[-1] = _OPERATORS[token[0]]
        elif token[0] == "(":
            groups.append([])
            operators.append("AND")
        elif token[0] == ")" and len(groups) > 1:
            close_bracket()
        else:
            # "x" stands for the rest of the query, since a lone stop word or exclusion is kept.
            add(" AND ".join(_terms(f"x {token[0]}")[1:]))
    while len(groups) > 1:
        close_bracket()
    return " ".join(groups[0])


def _terms(text: str) -> list[str]:
    words = query_text.keywords(query_text.without_operators(text))
    return [f"all:{word}" if word.isalnum() else f'all:"{word}"' for word in words]
