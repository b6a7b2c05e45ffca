"""The letters of each script, as ranges for a regular expression."""

GREEK = "\u0370-\u03ff"
CYRILLIC = "\u0400-\u052f"
HEBREW = "\u0590-\u05ff"
ARABIC = "\u0600-\u06ff"
INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are not \w
IDEOGRAPHS = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HIRAGANA = "\u3041-\u309f"
KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff"
KANA = "\u3041-\u30ff"  # both, with their punctuation
SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
UNSPACED = IDEOGRAPHS + KANA + SOUTHEAST_ASIAN  # they put no spaces between words
# Korean has spaces, but glues particles to its words, so it is searched like the unspaced ones.
HANGUL = "\u1100-\u11ff\uac00-\ud7a3"
