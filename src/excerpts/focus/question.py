"""Reads a `focus` question: which words matter, and what kind of answer it wants."""

from dataclasses import dataclass, replace

from odysseus_web_mcp.excerpts.focus.terms import (
    FUNCTION_WORDS,
    LONGEST_QUESTION,
    Terms,
    is_unspaced,
    stems_of,
    terms_of,
)
from odysseus_web_mcp.excerpts.folding import fold_words

# Common in questions, and too rare in a formal text for rarity alone to discount them.
_FILLER_WORDS = FUNCTION_WORDS | frozenset(
    fold_words(
        """
        they their them these those we our us me he she his her your if any some all not no so than
        then here also will shall may might use used using get kind type s am being other such into
        out up whether please tell
        """
    ).split()
)
_NUMBER_QUESTIONS = """
    when, how many, how much, how big, how large, how long, how old, how tall, how high, how far,
    how often, how fast, year, date, size, price, cost, population, percentage,
    wann, wie viel, wie viele, wie lange, wie alt, quand, combien, cuándo, cuánto, cuánta, cuántos,
    cuántas, quando, quanto, quanta, quanti, quante, quantos, quantas, wanneer, hoeveel, kiedy,
    când, câte, câți, когда, сколько, году, коли, скільки, πότε, πόσο, πόσα, πόσοι, πόσες,
    ne zaman, kaç, milloin, kuinka, montako, paljon, vuonna, kapan, kapankah, berapa, berapakah,
    lini, ngapi, mwaka, khi nào, bao nhiêu, متى, كم, कब, कितने, कितना, कितनी, কবে, কত, ఎప్పుడు,
    ఎన్ని, ఎంత
"""
_UNSPACED_NUMBER_QUESTIONS = """
    เมื่อไร เมื่อไหร่ เมื่อใด เท่าไร เท่าไหร่ กี่ 언제 몇 얼마 いつ いくつ いくら 何年 何人 何時
    多少 何时 哪年 哪一年 什么时候
"""
_ASKS_FOR_NUMBER = (
    *(f" {fold_words(phrase).strip()} " for phrase in _NUMBER_QUESTIONS.split(",")),
    *fold_words(_UNSPACED_NUMBER_QUESTIONS).split(),
)
_PRICE_WORDS = """
    price pricing cost preis kostet prix coûte precio cuesta preço prezzo prijs цена стоит fiyat
    価格 値段 价格 多少钱 가격
"""
_ASKS_FOR_PRICE = tuple(
    word if is_unspaced(word) else f" {word}" for word in fold_words(_PRICE_WORDS).split()
)


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    terms: Terms
    words: tuple[tuple[str, ...], ...]  # for each word that matters, the strings that show it
    wants_number: bool
    wants_price: bool

    def words_in(self, folded: str) -> set[int]:
        """The indexes of the words that occur, in any form, in a folded text."""
        return {n for n, forms in enumerate(self.words) if any(form in folded for form in forms)}


def read_question(question: str) -> Question:
    folded = fold_words(question[:LONGEST_QUESTION])
    every_word = list(dict.fromkeys(folded.split()))
    has_subject = not _FILLER_WORDS.issuperset(every_word)
    light = _FILLER_WORDS if has_subject else FUNCTION_WORDS
    terms = terms_of(question, light)
    # Light words, alone or in a pair, are most of the counting and tell little.
    weights = {
        term: weight
        for term, weight in terms.weights.items()
        if not (has_subject and term.count(" ") > 1 and not light.isdisjoint(term.split()))
    }
    words: list[tuple[str, ...]] = []
    for word in [word for word in every_word if word not in light] or every_word:
        forms = stems_of(word)
        # A script without spaces has no words to count, so each run of it counts as one.
        words += [(form,) for form in forms] if is_unspaced(word) else [tuple(forms)]
    wants_number = any(phrase in folded for phrase in _ASKS_FOR_NUMBER)
    wants_price = any(word in folded for word in _ASKS_FOR_PRICE)
    terms = replace(terms, weights=weights)
    return Question(question[:LONGEST_QUESTION], terms, tuple(words), wants_number, wants_price)


def subject_words(text: str) -> frozenset[str]:
    return frozenset(fold_words(text).split()) - _FILLER_WORDS
