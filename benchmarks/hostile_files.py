"""Degenerate archives, data files, indexes and style sheets, for `stalls` and `endurance`."""

import gzip
import json
import tarfile
import zlib

from tests.support.office import zipped

ENDLESS_SQL = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
HUGE_SQL = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i, i * i FROM n"
TABLE = "name,size\nneedle,1\nthread,2\n"
SPHINX_PAGE = '<script src="_static/doctools.js"></script><p>Welcome.</p>'


def numbered(template, count):
    return "".join(template.replace("@", str(n)) for n in range(count))


def many_members():
    return zipped({f"kit/{n // 100}/{n}.txt": f"needle {n}" for n in range(19_900)})


def tar_bomb():
    """190 MB in one member, which is just within the limit."""
    member = tarfile.TarInfo("a.txt")
    member.size = 190 * 1_024_000
    return gzip.compress(member.tobuf()) + gzip.compress(b"needle 7 a b c.\n" * 64_000) * 190


def yaml_aliases():
    levels = (f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(40))
    return "a0: &a0 [needle 7]\n" + "".join(levels)


def openapi_cycles():
    operation = "  /needle/@:\n    get:\n      responses:\n        '200': {$ref: '#/paths'}\n"
    return "openapi: 3.0.0\npaths:\n" + numbered(operation, 20_000)


def many_cues():
    return "WEBVTT\n\n" + numbered("00:00:01.000 --> 00:00:02.000\n<v A>needle @\n\n", 100_000)


def sphinx_index():
    names = [f"needle{n}" for n in range(50_000)]
    index = {"docnames": names, "titles": names, "terms": {"needl": list(range(len(names)))}}
    return f"Search.setIndex({json.dumps(index)})"


def inventory_bomb():
    start = b"# Sphinx inventory version 2\n# Project\n# Version\n# zlib\n"
    return start + zlib.compress(b"needle py:function 1 a.html#$ -\n" * 1_000_000)


def many_selectors():
    rules = numbered("div div .c@ ~ p:not(.d@) * {display:none}", 20_000)
    return f"<style>{rules}</style>" + numbered('<div><p class="c@">needle @</p></div>', 5000)


def nested_styles():
    sheet = "@media screen{" * 50_000 + "p{display:none}" + "a:is(" * 50_000
    return f'<style>{sheet}</style><p style="color:{"calc(" * 50_000}">needle 7</p>'
