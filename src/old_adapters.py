"""Released functions whose replacements take other arguments. Only `old_names` refers to them."""

from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.dates import iso_date
from odysseus_web_mcp.text.urls import host_of, is_within


def one_line(text: str, longest: int = 300) -> str:
    return abridge(text, longest)


def page_date(written: str) -> str:
    found = iso_date(written)
    return found if written.strip()[:4].isdigit() else found[:10]


def link_is_within(link: str, domain: str) -> bool:
    return is_within(host_of(f"https:{link}" if link.startswith("//") else link), (domain,))
