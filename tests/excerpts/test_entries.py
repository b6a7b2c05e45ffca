"""A question that names a heading or a term gets that entry; text outside the main part waits."""

import pytest

from odysseus_web_mcp.excerpts.read import read
from odysseus_web_mcp.messages.documents import Document, Heading, Kind, Quality, Text
from odysseus_web_mcp.messages.excerpts import Budget, Reading, Stored
from tests.excerpts.texts import filler

ENTRIES = {
    "work_mem": "`work_mem` (`integer`)\n: Sets the memory of a sort.\n\n  It is 4MB at first.",
    "hash_mem": "`hash_mem` (`integer`)\n: Multiplies `work_mem`, so `work_mem` is the default.",
    "port": "`port` (`integer`)\n: Where the server listens.\n\n```\nnc 5432\n```\n\n  Restart it.",
    "dry": "-n\n\n--[no-]dry-run\n: Change nothing.\n\n  quick\n  : Skip the checks too.",
    "join": "os.path.join(a, *rest)\n\n: Glue the parts together.",
    "filter": "### `filter()`\n\nKeeps some rows.\n\n#### Lookups\n\nThey follow the field.",
    "refunds": "## 4.2 Refund policy\n\nAsk within thirty days.\n\nWe pay in a week.",
}
MANUAL = "\n\n".join(
    [
        f"# Manual\n\n{filler(60)}\n\n## Settings",
        *list(ENTRIES.values())[:5],
        "That is every setting. Each has a default value, and the port too.",
        *list(ENTRIES.values())[5:],
        f"## Notes\n\n{filler(60)}",
    ]
)


def ask(document, question, chars=7000, **more):
    return read(Stored(document), Reading(focus=question, **more), Budget(chars)).excerpt


def page(main, full=None):
    headings = (Heading(2, "Settings", "settings", main.find("## Settings")),)
    text = Text(main, headings, {"GUC-PORT": main.find("`port`")})
    return Document(Kind.HTML, Quality.GOOD, text, full and Text(full))


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("work_mem", "work_mem"),
        ("How large is WORK_MEM? megabytes, sort", "work_mem"),
        ("port", "port"),
        ("What is the default port? listens, server", "port"),
        ("port server listens 5432", "port"),
        ("--dry-run", "dry"),
        ("What does --no-dry-run do?", "dry"),
        ("-n", "dry"),
        ("os.path.join", "join"),
        ("How do I call join()?", "join"),
        ("QuerySet.filter", "filter"),
        ("What is the refund policy? days, money back", "refunds"),
    ],
)
def test_a_named_entry_comes_whole_and_alone(question, name):
    excerpt = ask(page(MANUAL), question)
    assert [each for each, entry in ENTRIES.items() if entry in excerpt.content] == [name]
    assert "Paragraph" not in excerpt.content and "That is every" not in excerpt.content


def test_the_cursor_goes_on_to_other_mentions():
    first = ask(page(MANUAL), "work_mem")
    assert ENTRIES["hash_mem"] in ask(page(MANUAL), "work_mem", resume=first.resume).content


@pytest.mark.parametrize("question", ["Dry run the padding", "Port the padding to a new paragraph"])
def test_a_name_that_is_there_by_chance_does_not_stop_the_reply(question):
    assert "Paragraph" in ask(page(MANUAL), question).content


def test_a_term_is_cited_by_its_own_anchor_and_what_follows_it_by_the_section():
    assert "[at #GUC-PORT]\n" in ask(page(MANUAL), "port").content
    assert "[at #settings]\n" in ask(page(MANUAL), "work_mem").content


@pytest.mark.parametrize(
    ("phrase", "start"),
    [
        ("Restart it", "[at #GUC-PORT]\n`port` (`integer`)\n"),
        ("port (integer)", "[at #GUC-PORT]\n`port` (`integer`)\n: Where the server"),
        ("4MB at first", "[at #settings]\n`work_mem` (`integer`)\n"),
        ("every setting", "[at #settings]\n## Settings\n"),
    ],
)
def test_a_match_in_a_definition_comes_under_its_term(phrase, start):
    content = read(Stored(page(MANUAL)), Reading(find=phrase), Budget(7000)).excerpt.content
    assert content.removeprefix("[…]\n\n").startswith(start)


def test_an_entry_goes_on_over_a_page_of_a_pdf():
    text = (
        f"[Page 1]\n{filler(60)}\n\n## Warranty\n\nIt lasts a year.\n\n"
        f"[Page 2]\nKeep the receipt.\n\n## Care\n\n{filler(60)}"
    )
    content = ask(Document(Kind.PDF, Quality.GOOD, Text(text)), "warranty").content
    assert "a year" in content and "receipt" in content and "Paragraph" not in content


@pytest.mark.parametrize("chars", [600, 2000, 7000])
def test_a_shops_menus_do_not_push_out_its_price_or_belie_its_stock(chars):
    main = f"# Kettle\n\n{filler(4)}\n\n$24.99\n\nIn stock.\n\n{filler(150, 4)}"
    others = "\n\n".join(f"Best price on toaster {n}, with our price promise." for n in range(200))
    full = f"{others}\n\n{main}\n\nOut of stock"
    content = ask(page(main, full), "price and stock", chars).content
    assert "$24.99" in content and "In stock." in content and "Out of stock" not in content


def test_a_footer_answers_what_the_main_part_does_not():
    main = f"# Bakery\n\n{filler(150)}"
    content = ask(page(main, f"{main}\n\nOpening hours:\n\nNine to five."), "opening hours").content
    assert "in view full]\n" in content and "Nine to five." in content
