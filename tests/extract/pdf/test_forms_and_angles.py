"""Filled forms, text that runs another way, captions, and signs in exponents."""

import pytest

from tests.extract.pdf.test_markdown import PRICES, PROSE, TABLE, at, page, prose, row, rows_of
from tests.support.cases import cases, name_of, run_case

NAMED = cases("form-labels", "sideways-table", "tamil-words", "watermark-diagonal")


@pytest.mark.parametrize("case", NAMED, ids=name_of)
async def test_case(sim, case):
    await run_case(sim, case)


def widget(x, y, width, entries):
    return f"<< /Subtype /Widget /Rect [{x} {y - 3} {x + width} {y + 9}] {entries} >>"


def filled(stream, *widgets):
    return page(prose() + stream, f"/Annots [{' '.join(widgets)}]".encode()).text


@pytest.mark.parametrize("has_state", [True, False])
@pytest.mark.parametrize(("chosen", "expected"), [("0", "[x] Yes [ ] No"), ("1", "[ ] Yes [x] No")])
def test_ticks_tell_yes_from_no(chosen, expected, has_state):
    buttons = []
    for state, x in (("0", 150), ("1", 210)):
        entries = (
            f"/Parent << /FT /Btn /T (Group1) /V /{chosen} >> /AP << /N << /{state} 3 0 R >> >>"
        )
        if has_state:
            entries += f" /AS /{state if state == chosen else 'Off'}"
        buttons.append(widget(x, 600, 10, entries))
    text = filled(at(72, 600, "Insured?") + at(164, 600, "Yes") + at(224, 600, "No"), *buttons)
    assert " ".join(text.split()).endswith(f"Insured? {expected}")


@pytest.mark.parametrize(
    ("label", "entries", "expected"),
    [
        (at(72, 600, "Port:"), "/FT /Tx /V (Hull)", "Port: Hull"),
        (at(120, 600, "Port: ____________ (town)"), "/FT /Tx /V (Hull)", "Port: Hull (town)"),
        (at(150, 613, "Port"), "/FT /Tx /V (Hull)", "Port: Hull"),
        (at(72, 600, "Port:"), "/FT /Ch /V (2) /Opt [[(1) (Leith)] [(2) (Hull)]]", "Port: Hull"),
        (at(72, 600, "Port:"), "/FT /Tx /V (Hull) /F 2", "Port:"),
        ("", "/FT /Tx /V (Hull)", "Form fields:\n- Text1: Hull"),
    ],
    ids=["left", "a blank", "above", "a choice", "hidden", "no label"],
)
def test_a_value_stands_with_its_label(label, entries, expected):
    assert filled(label, widget(150, 600, 60, f"/T (Text1) {entries}")).endswith(f"\n{expected}")


def test_values_fill_the_cells_of_a_ruled_form():
    stream = row(600, "Item", "Count", "Cost") + row(586, "Rope") + row(572, "Paint")
    stream += "".join(f"70 {y} m 400 {y} l S " for y in (610, 596, 582, 568))
    stream += "".join(f"{x} 610 m {x} 568 l S " for x in (70, 180, 290, 400))
    values = [(182, 586, "2"), (292, 586, "30"), (182, 572, ""), (292, 572, "45")]
    widgets = (widget(x, y, 100, f"/FT /Tx /T (f) /V ({value})") for x, y, value in values)
    assert rows_of(filled(stream, *widgets))[1:] == [("Rope", "2", "30"), ("Paint", "", "45")]


def test_a_tiled_watermark_stands_apart_once():
    marks = (f"q .866 .5 -.5 .866 {x} 545 cm {at(0, 0, 'Nur Entwurf', 14)} Q " for x in (90, 230))
    assert page(prose() + PRICES + "".join(marks)).text.endswith(f"{TABLE}\n\nNur Entwurf")


@pytest.mark.parametrize("turn", ["0 1 -1 0", ".707 .707 -.707 .707"])
def test_turned_titles_stay_over_their_columns(turn):
    titles = ("Mehl", "Salz", "Reis")
    stream = "".join(
        f"q {turn} {188 + 110 * n} 600 cm {at(0, 0, title)} Q " for n, title in enumerate(titles)
    )
    stream += "".join(row(585 - 14 * n, f"Tag {n}", "11", "22", "33") for n in range(4))
    assert rows_of(page(prose() + stream).text)[0] == ("", *titles)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Figure 2.1: Costs by year", "[Figure: Figure 2.1: Costs by year]"),
        ("Abb. 3 Die Anlage", "[Figure: Abb. 3 Die Anlage]"),
        ("Figure 2.1 shows the costs.", "Figure 2.1 shows the costs."),
        ("Figure 2: Costs .......... 17", "Figure 2: Costs ... 17"),
    ],
)
def test_a_caption_marks_its_figure(line, expected):
    assert page(prose() + at(72, 500, line)).text == f"{' '.join(PROSE)}\n\n{expected}"


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("3 Ts (\\226) Tj (3) Tj", "10^–3"),
        ("3 Ts [(\\226) -300 (3)] TJ", "10^–3"),
        ("3 Ts /F1 8 Tf (-) Tj /F1 7 Tf (12) Tj", "10^-12"),
        ("4 Ts /F1 10 Tf (-123) Tj", "10^-123"),
        ("-2 Ts (-1) Tj", "10_-1"),
    ],
)
def test_a_sign_stays_in_its_exponent(shown, expected):
    stream = f"BT /F1 10 Tf 72 500 Td (bis 10) Tj /F1 7 Tf {shown} ET"
    assert page(prose() + stream).text.endswith(f"bis {expected}")
