"""Names the language of a text, by its script and its commonest words.

It serves one warning. The libraries for this load a model of 100 MB or more.
"""

import re
from collections import Counter

from odysseus_web_mcp.text import scripts

_SAMPLE_CHARS = 4000
# A script that one language has, or has far more often than any other. The first that fits counts.
_SCRIPTS = {
    "Japanese": scripts.KANA,
    "Korean": scripts.HANGUL,
    "Chinese": scripts.IDEOGRAPHS,
    "Greek": scripts.GREEK,
    "Hebrew": scripts.HEBREW,
    "Thai": "\u0e00-\u0e7f",
    "Bengali": "\u0980-\u09ff",
    "Tamil": "\u0b80-\u0bff",
    "Telugu": "\u0c00-\u0c7f",
    "Georgian": "\u10a0-\u10ff",
    "Armenian": "\u0530-\u058f",
}
_COMMONEST = {
    "English": "the of and to is in that for with are this it you be on what how",
    "German": "der die das und ist nicht mit von zu den ein eine für auf sie im wie",
    "French": "le la les des et est un une du pour dans que qui sur de pas au",
    "Spanish": "el la los las y es un una del por para con que en de se al",
    "Portuguese": "o a os as e é um uma do da para com que em de não no",
    "Italian": "il la le di e è un una del della per con che in non sono gli",
    "Dutch": "de het een en van is dat op te voor met niet zijn je in ook hoe",
    "Swedish": "och att det som en är av för på med till den inte har om ett",
    "Danish": "og at det som en er af for på med til den ikke har om et",
    "Norwegian": "og å det som en er av for på med til den ikke har om et",
    "Finnish": "ja on ei että se oli ovat myös kun tai mutta joka sekä kanssa",
    "Polish": "i w na z się nie do że jest to o jak przez dla od oraz",
    "Czech": "a v se na je že s z do pro to jako jsou nebo ve k",
    "Hungarian": "a az és hogy nem is egy van meg de vagy csak már volt",
    "Romanian": "și în de la cu pe este un o că din pentru nu care sau",
    "Turkish": "ve bir bu için ile de da olarak çok daha en olan gibi veya",
    "Indonesian": "yang dan di ini dengan untuk dari tidak itu pada dalam adalah",
    "Vietnamese": "và của là có các được trong cho không những một với",
    "Russian": "и в не на что с по это как из для от к или был",
    "Ukrainian": "і в не на що з та це як до для від у або був",
    "Bulgarian": "и в не на че с се е да за от са като или това",
    "Arabic": "في من على أن إلى عن التي الذي هذا مع هذه كان",
    "Persian": "و در به از که این را با است برای آن یک",
    "Urdu": "کے میں کی ہے اور سے کا کو نے ہیں پر یہ",
    "Hindi": "के में की है और से का को ने हैं पर यह",
}
_WORDS = {language: frozenset(words.split()) for language, words in _COMMONEST.items()}
_WORD = re.compile(f"[\\w{scripts.INDIC}]+")
_LEAST_SHARE = 0.08  # of a text's words, or of its letters for a script


def language_of(text: str) -> str:
    """Its name in English, or "" if that is not clear."""
    middle = max(0, (len(text) - _SAMPLE_CHARS) // 2)
    words = _WORD.findall(text[middle : middle + _SAMPLE_CHARS].lower())
    letters = "".join(words)
    for language, script in _SCRIPTS.items():
        if len(re.findall(f"[{script}]", letters)) > 2 * _LEAST_SHARE * len(letters):
            return language
    counts = Counter(words)
    hits = {language: sum(counts[word] for word in own) for language, own in _WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] > _LEAST_SHARE * len(words) else ""


def other_language(text: str, question: str) -> str:
    """The language of the text, unless the question seems to be in it too."""
    language = language_of(text)
    # A few keywords show no language. In plain ASCII they are most likely English.
    asked = language_of(question) or ("English" if question.isascii() else "")
    return "" if asked == language else language
