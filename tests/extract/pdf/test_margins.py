"""Running heads are given once, and a page's printed number stands under its page line."""

import pytest

from odysseus_web_mcp.extract.pdf import reader
from tests.extract.pdf.test_letters import box, whole_page_picture
from tests.extract.pdf.test_markdown import PROSE, at, prose, row
from tests.support.pdfs import pdf_from_streams
from tests.support.world import Response

BODY = " ".join(PROSE)


def book(margins, pages=5, entries=b""):
    streams = [(margins(number) + prose()).encode() for number in range(1, pages + 1)]
    return pdf_from_streams(streams, page_entries=entries)


def texts(body, numbers=range(1, 6)):
    return [page.text for page in reader.read_pages(body, numbers)]


def test_heads_and_feet_are_given_once_and_outside_the_text():
    def margins(number):
        head = "Harbour Report" if number % 2 else "Port of Kiel"
        return at(72, 800, head) + at(72, 40, "Draft") + at(500, 40, str(number))

    assert texts(book(margins)) == [
        f"(Running head: Harbour Report; Draft; Port of Kiel)\n\n{BODY}",
        *[BODY] * 4,
    ]


@pytest.mark.parametrize(
    "form", ["{}", "- {} -", "Page {} of 90", "Seite {}", "{}/90", "Report | {}", "{} · Report"]
)
def test_a_printed_number_that_differs_is_named(form):
    body = book(lambda number: at(280, 40, form.format(number + 14)))
    assert texts(body, [3]) == [f"(printed 17)\n\n{BODY}"]


def test_roman_numbers_count_too():
    body = book(lambda number: at(280, 40, ["ii", "iii", "iv", "v", "vi"][number - 1]))
    assert texts(body, [3]) == [f"(printed iv)\n\n{BODY}"]


def test_the_files_own_label_serves_where_no_number_is_printed():
    labels = b"/Catalog /PageLabels << /Nums [0 << /S /r >> 1 << /S /D /St 2 >>] >>"
    body = book(lambda _: "").replace(b"/Catalog", labels)
    assert texts(body, [1, 2]) == [f"(printed i)\n\n{BODY}", BODY]


@pytest.mark.parametrize(
    "line",
    [
        lambda number: at(72, 800, f"Invoice {number + 1000}"),
        lambda number: at(72, 40, f"{number} See the report of {number + 1990}."),
        lambda number: at(72, 40, f"Total {7 * number}"),
        lambda _: at(72, 800, "Results", size=20),
    ],
)
def test_what_only_looks_like_a_running_head_stays(line):
    text = texts(book(line), [3])[0]
    assert len(text) > len(BODY) + 6
    assert not text.startswith("(")


def test_the_titles_of_a_table_stay_on_every_page():
    def table(number):
        rows = (row(780 - 20 * n, f"Quay {number}{n}", str(n), "9") for n in range(1, 30))
        return (row(780, "Place", "Ships", "Tons") + "".join(rows)).encode()

    assert all("Ships" in text for text in texts(pdf_from_streams([*map(table, range(5))])))


def test_a_page_reads_the_same_whatever_was_read_before():
    body = book(lambda n: at(72, 800, f"Part {'AB'[n > 3]}") + at(280, 40, str(n + 4)), pages=7)
    in_order = texts(body, range(1, 8))
    for number in range(1, 8):
        reader._open.cache_clear()
        assert texts(body, [number]) == [in_order[number - 1]]


def test_a_skim_has_no_running_heads_either():
    body = book(lambda number: at(72, 800, "Harbour Report") + at(280, 40, str(number + 4)))
    assert reader.skim_pages(body, [3])[0].text.split() == BODY.split()


@pytest.mark.parametrize("pages", [5, 45])
async def test_a_phrase_is_found_across_a_page_break(sim, pages):
    body = book(lambda n: at(72, 800, "Harbour Report") + at(280, 40, str(n + 4)), pages)
    async with sim.running():
        sim.hosts["site.example"] = Response(body, content_type="application/pdf")
        reply = await sim.fetch("http://site.example/a.pdf", find="Zahlen versprach. Der Bericht")
    assert reply["matches"] == pages - 1


@pytest.mark.parametrize("read", [reader.read_pages, reader.skim_pages])
def test_the_first_page_does_not_give_a_head_that_is_blacked_out_on_the_next(read):
    sheet = at(72, 800, "Peggy Quay", font=3) + prose()
    scan = f"{whole_page_picture(sheet + box('0 0 0', 68, 795, 70, 16))} 3 Tr {sheet}"
    body = pdf_from_streams([prose().encode(), scan.encode(), scan.encode()])
    assert read(body, [1])[0].text.split() == BODY.split()


async def test_a_head_that_starts_late_cuts_no_sentence(sim):
    def stream(number):
        head = at(72, 800, "Appendix on Berths") if number > 4 else ""
        start = at(72, 730, f"moored at berth {number} overnight.")
        return (head + start + prose(y=690) + at(72, 500, f"Boat {number} was then")).encode()

    sim.hosts["a.example"] = Response(pdf_from_streams([stream(n) for n in range(1, 9)]))
    async with sim.running():
        found = await sim.fetch("http://a.example/", find="was then moored at berth 5")
        content = (await sim.fetch("http://a.example/", pages="5-8"))["content"]
    assert found["matches"] == 1 and content.count("Appendix on Berths") == 1
    assert "5 overnight.\n\n(Running head: Appendix on Berths)\n\n" in content


def test_a_figure_that_two_pages_have_at_different_heights_stays():
    body = book(lambda number: at(280, 60 + 6 * number, "2") if number in (3, 5) else "")
    assert texts(body, [3]) == [f"{BODY}\n\n2"]


def test_a_head_stays_if_the_only_page_that_has_it_too_hides_it():
    head = at(72, 800, "Harbour Report")
    body = book(lambda number: {4: head + box("1 1 1", y=796), 5: head}.get(number, ""))
    assert "Harbour Report" in texts(body, [5])[0]
