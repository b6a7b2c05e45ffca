"""Pages and provider replies of our own."""

import json


def paragraph(number):
    return (
        f"Paragraph {number} follows the ship along the coast, where the crew counted "
        f"{number * 7} gulls, mended the sails, and wrote the day's weather into the log before "
        "the evening watch took over the deck."
    )


def article(title="The Voyage", paragraphs=5, extra=""):
    body = "".join(f"<p>{paragraph(number)}</p>" for number in range(paragraphs))
    return (
        f"<!doctype html><html><head><title>{title}</title></head><body>"
        '<nav><a href="/">Home</a> <a href="/about">About us</a></nav>'
        f"<main><article><h1>{title}</h1>{body}{extra}</article></main>"
        "<footer>All rights reserved</footer></body></html>"
    )


SHELL = (
    "<!doctype html><html><head><title>App</title></head>"
    '<body><div id="root"></div><script src="/app.js"></script></body></html>'
)


def searxng_reply(urls, topic="trio nursery"):
    results = [
        {"url": url, "title": f"{topic} guide {n}", "content": f"All about the {topic}, part {n}."}
        for n, url in enumerate(urls)
    ]
    return json.dumps({"results": results, "unresponsive_engines": []})
