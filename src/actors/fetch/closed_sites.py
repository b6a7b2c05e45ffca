"""Sites that have closed every way in for programs, so that trying again is no use."""

from odysseus_web_mcp.text.urls import host_of, is_within

# By their domains: the name, and the way out.
_CLOSED = {
    ("reddit.com", "redd.it"): ("Reddit", "Use a search's snippets, or another source."),
    ("openreview.net",): ("OpenReview", "Search for the paper's title: it may be on arXiv."),
    ("onedrive.live.com", "1drv.ms", "onedrive.com", "microsoftpersonalcontent.com"): (
        "Personal OneDrive",
        "Ask the user for a copy of the file.",
    ),
}


def closed_site_advice(url: str) -> str:
    """Empty for any other site."""
    for domains, (name, way_out) in _CLOSED.items():
        if is_within(host_of(url), domains):
            return f"{name} lets no program in, so don't try again. {way_out}"
    return ""
