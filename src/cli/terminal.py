"""Replies as text for people. Everything printed passes through `safe` or `safe_json`."""

import re

from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.tools.replies import Reply, to_json

# Control codes but tab and newline, and the marks that reorder what a terminal shows.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def safe_json(reply: Reply) -> str:
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", to_json(reply))


def error_text(reply: Reply) -> str:
    return f"Error ({reply['error']['code']}): {reply['error']['message']}"


def search_text(reply: Reply) -> str:
    blocks = []
    for number, source in enumerate(reply["sources"], 1):
        lines = [source["url"], source.get("snippet", "")]
        lines += ["> " + " ".join(passage.split()) for passage in source.get("passages", [])]
        blocks.append("\n   ".join([f"{number}. {source['title']}", *filter(None, lines)]))
    tried = ", ".join(f"{name}: {outcome}" for name, outcome in reply["provider_attempts"].items())
    return "\n\n".join([*(blocks or ["No results."]), _footer(reply, [tried])])


def fetch_text(reply: Reply) -> str:
    if "results" in reply:
        return f"\n\n{'-' * 40}\n\n".join(map(fetch_text, reply["results"]))
    if "error" in reply:
        return f"{reply.get('url', '')}\n{error_text(reply)}".strip()
    facts = [f"{reply['document_kind']}, {reply['content_quality']}"]
    if "via" in reply:
        facts.append(f"via: {reply['via']}")
    if "matches" in reply:
        facts.append(f"matches: {reply['matches']}")
    if "rows" in reply:
        facts.append(f"rows: {reply['rows']}")
    if "changed" in reply:
        facts.append("changed" if reply["changed"] else "not changed")
    if reply.get("section_ends"):
        facts.append("end of section")
    if "total_pages" in reply:
        facts.append(f"pages: {reply['total_pages']}")
    if "image" in reply:
        facts.append(f"picture: {reply['image'].get('file', 'not saved')}")
    head = "\n".join(reply[name] for name in ("title", "final_url") if name in reply)
    return "\n\n".join(filter(None, [head, reply["content"].strip("\n"), _footer(reply, facts)]))


def evidence_text(reply: Reply) -> str:
    if "sources" in reply:
        return search_text(reply)
    if "content" in reply:
        return fetch_text(reply)
    lines = [
        f"{item['evidence_id']}  {item['fetched_at']}  "
        + (item.get("url") or f"search: {item['title']}")
        for item in reply.get("evidence", [])
    ]
    if "removed" in reply:
        lines.append(f"Removed: {reply['removed']}")
    return "\n".join([*lines, f"In the store: {reply['items']} ({reply['bytes'] / MB:.1f} MB)"])


def doctor_text(reply: Reply) -> str:
    return "\n".join(f"{c['status']:<5} {c['name']:<14} {c['detail']}" for c in reply["checks"])


def _footer(reply: Reply, facts: list[str]) -> str:
    names = {"cache": "cache", "evidence_id": "evidence"}
    facts = facts + [f"{label}: {reply[name]}" for name, label in names.items() if name in reply]
    lines = [f"Warning: {warning}" for warning in reply.get("warnings", [])]
    lines.append(f"[{' | '.join(facts)}]")
    if "next_cursor" in reply:
        lines.append(f"More: fetch --cursor {reply['next_cursor']}")
    if "next_page" in reply:
        lines.append(f"Next page: {reply['next_page']}")
    return "\n".join(lines)
