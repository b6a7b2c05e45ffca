"""The files that a script's shell names as the source of its text. Case: shell-api-spec."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

_NAMING = {
    "href": "link[rel~=alternate i]:is([type*=markdown i], [type='text/plain'], [href$='.md']),"
    " link[rel~=service-desc i]",
    "spec-url": "[spec-url]",  # Redoc, RapiDoc
    "apidescriptionurl": "[apidescriptionurl]",  # Stoplight
    "data-url": "#api-reference, #swagger-ui",  # Scalar
    "data-spec-url": "[data-spec-url]",
    "data-markdown": "section[data-markdown]",  # reveal.js
    "src": "zero-md, md-block",
}
_VIEWER = re.compile(r"SwaggerU[Ii]|Redoc\.init|createApiReference|remark\.create")
_ADDRESS = re.compile(
    r"""(?:\b(?:url|spec-?url|sourceUrl|configUrl)["']?\s*[:=]|Redoc\.init\()\s*"""
    r"""["'`]([^"'`\s$]{1,300})["'`](?!\s*\+)""",
    re.IGNORECASE,
)
# Where Swagger UI's own distribution keeps the address.
_INITIALIZER = "script[src*=swagger-initializer], script[src*=swagger-ui-init]"
_DOCSIFY = re.compile(r"\$docsify\b")
_MAX_SCRIPT_CHARS = 20_000


def named_sources(tree: LexborHTMLParser) -> Iterator[str]:
    """As they are written, the likeliest first."""
    for attribute, selector in _NAMING.items():
        yield from filter(None, (x.attributes.get(attribute) for x in tree.css(selector)[:5]))
    for script in tree.tags("script")[:50]:
        code = script.text()[:_MAX_SCRIPT_CHARS]
        if _VIEWER.search(code):
            yield from (address.replace("\\/", "/") for address in _ADDRESS.findall(code)[:5])
        elif _DOCSIFY.search(code) and "basePath" not in code and "homepage" not in code:
            yield "README.md"
    yield from (node.attributes.get("src") or "" for node in tree.css(_INITIALIZER)[:1])
