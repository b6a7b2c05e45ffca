from odysseus_web_mcp.extract.pdf.engines.pypdf_engine import _Run, _with_end_marks, _with_spaces
from odysseus_web_mcp.extract.pdf.layout.direction import in_reading_order


def test_a_line_drawn_from_the_left_is_turned_around_its_numbers():
    runs = [(" ملايين نسمة.", 10), ("10.5% ", 90), ("عدد السكان\n", 120), ("Next line", 10)]
    assert in_reading_order(runs) == "عدد السكان 10.5% ملايين نسمة.\nNext line"


def test_words_drawn_one_by_one():
    assert in_reading_order([("עולם", 10), (" ", 40), ("שלום", 50)]) == "שלום עולם"


def test_a_line_drawn_from_the_right_is_left_alone():
    assert in_reading_order([("שלום ", 50), ("עולם", 10)]) == "שלום עולם"


def test_a_left_to_right_line_that_quotes_arabic_is_left_alone():
    runs = [("They wrote ", 10), ("مرحبا", 60), (" on the door", 90)]
    assert in_reading_order(runs) == "They wrote مرحبا on the door"


def test_arabic_digits_and_brackets_come_out_the_right_way_round():
    runs = [(") اليوم", 10), ("WHO", 50), ("في عام ٥٩٩١ حسب (", 90)]
    mirrored = [(text.translate(str.maketrans("()", ")(")), x) for text, x in runs]
    assert in_reading_order(runs) == "في عام ١٩٩٥ حسب (WHO) اليوم"
    assert in_reading_order(mirrored) == in_reading_order(runs)


def test_marks_drawn_on_their_own_stay_with_their_number():
    runs = [".", "טוב", ". ", "1995", " ", "בשנת", ", ", "12%", " ", "עלה"]
    assert in_reading_order(zip(runs, range(10), strict=True)) == "עלה 12%, בשנת 1995. טוב."


def test_a_line_drawn_from_the_right_keeps_the_marks_at_the_left_of_each_run():
    drawn = [(" ", 100), ("בשנת", 100), ("1995", 78), (".", 40), (". טוב מאוד", 40)]
    runs = _with_end_marks([_Run(text, x, 700, 10) for text, x in drawn])
    assert in_reading_order(_with_spaces(runs)) == "בשנת 1995. טוב מאוד."
