import pytest

from odysseus_web_mcp.excerpts.find.quotes import Occurrences


def found(text, phrase):
    return [text[start:end] for start, end in Occurrences(text, phrase).spans()]


@pytest.mark.parametrize(
    "spellings",
    [
        ("10^6", "10⁶"),
        ("10^12", "10¹²"),
        ("10^-6 m", "10⁻⁶ m", "10^(−6) m", "10^{-6} m"),
        ("5 km^2 of land", "5 km² of land"),
        ("CO_2", "CO₂"),
        ("Ca(OH)_2", "Ca(OH)₂"),
        ("C_6H_12O_6", "C₆H₁₂O₆"),
    ],
)
def test_each_spelling_finds_all(spellings):
    text = "Née³ " + ", or **then** ".join(spellings) + "."
    for phrase in spellings:
        assert found(text, phrase) == list(spellings)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("10⁶ and 10^6", "106"),
        ("106", "10⁶"),
        ("106", "10^6"),
        ("10⁶⁷, 10^67, 10^6.5, 110⁶, 10₆, 10⁻⁶", "10⁶"),
        ("2^1^2", "2¹²"),
        ("thirty-five million, or forty five million", "five million"),
        ("aged thirty-five", "aged thirty"),
    ],
)
def test_another_number_is_no_match(text, phrase):
    assert found(text, phrase) == []


def test_a_number_in_words_is_found_where_it_is_whole():
    assert found("They gave the party five million.", "five million") == ["five million"]


@pytest.mark.parametrize("phrase", ["10^6 t of CO_2 a year", "10⁶ t of CO₂ a year"])
def test_a_markdown_files_tags_are_a_spelling_too(phrase):
    typed = "10<sup>6</sup> t of CO<sub>2</sub> a year"
    assert found(f"Née³ {typed}, not 10<sup>67</sup>.", phrase) == [typed]
    assert len(found(f"{typed}, not 10<sup>67</sup>.", "10^6")) == 1
