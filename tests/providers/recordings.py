"""The recorded replies that hold results: file → query, count, first URL."""

from tests.providers.calls import read
from tests.support.shared_data import DATA

OFF_TOPIC = "bing/off-topic-zh.html"
WITH_RESULTS = {
    "duckduckgo/html-direct-links.html": (
        "rust programming language",
        10,
        "https://rust-lang.org/",
    ),
    "duckduckgo/html-with-ad.html": (
        "best mechanical keyboard 2026",
        10,
        "https://www.rtings.com/keyboard/reviews/best/mechanical",
    ),
    "duckduckgo/lite-results.html": ("Tauri v2", 10, "https://v2.tauri.app/"),
    "bing/results.html": ("javascript tutorial", 10, "https://www.w3schools.com/Js/"),
    OFF_TOPIC: (
        "2026年广州天河区平均房价",
        10,
        "https://baike.baidu.com/item/2026%E5%B9%B4/9536516",
    ),
    "brave/web.json": (
        "guapa",
        20,
        "https://www.deepl.com/en/translator/q/es/guapa/en/beautiful/3ea713cf",
    ),
    "tavily/search.json": (
        "What is Pydantic AI?",
        5,
        "https://medium.com/ai-agent-insider/pydantic-ai-agent-framework-02b138e8db71",
    ),
    "tavily/include-domains.json": (
        "transformer architectures",
        5,
        "https://arxiv.org/abs/2507.13043",
    ),
    "serper/search.json": (
        "latest Premier League Arsenal highlight videos",
        10,
        "https://www.youtube.com/watch?v=ItHrwGSHFiY",
    ),
    "searxng/search.json": ("albert einstein", 10, "https://en.wikipedia.org/wiki/Albert_Einstein"),
    "searxng/local-results.json": ("trio nursery", 5, "https://docs1.example/trio?a=1&b=2"),
    "searxng/local-results.html": ("trio nursery", 5, "https://docs1.example/trio?a=1&b=2"),
    "wikipedia/search.json": (
        "retrieval augmented generation",
        3,
        "https://en.wikipedia.org/wiki/Retrieval-augmented_generation",
    ),
}


def recorded(file, status=200):
    return read(file.partition("/")[0], (DATA / "replies" / file).read_bytes(), status)
