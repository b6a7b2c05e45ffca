"""Stock phrases that announce what follows: comments, teasers, small print.

In a language that is not listed here, the model has only the page's structure to go by.
"""

_PHRASES = {
    "opinions": """review, reviews, ratings, feedback, testimonials, comment, comments, responses,
        leave a, verified, customers say, clients say, helpful, kommentare, bewertungen, avis,
        commentaires, comentarios, comentários, commenti, комментарии, отзывы""",
    "teasers": """related, similar, recommended, recommendations, you may, you might, also like,
        also bought, also viewed, recently viewed, more from, more like, read next, up next,
        popular, trending, most read, latest, recent, keep reading, read also, also read,
        bought together, more stories, more articles, sponsored, advertisement, ähnliche,
        lire aussi, relacionados, relacionadas, похожие""",
    "shop_terms": """shipping, delivery, returns, refund, refunds, warranty, payment, payments,
        financing, seller, cart, checkout, in stock, size guide, size chart, wishlist""",
    "small_print": """privacy, cookie, cookies, terms, copyright, rights reserved, disclaimer,
        affiliate, commission, personal information, personal data, consent, trademarks""",
    "appeals": """subscribe, newsletter, sign up, sign in, log in, login, register, follow us,
        share, contact us, get started, inbox, your email, donate, click here, facebook, twitter,
        download the, get in touch, join our""",
    "credits": """about the author, written by, posted, published, updated, min read, tags,
        filed under, photo, getty, credit, joined, table of contents, on this page""",
    "subject": """description, details, features, specifications, specs, overview, ingredients,
        materials, dimensions, about this, highlights""",
    "questions": "faq, faqs, frequently asked, questions",
    "first_person": "i, my, me",
    "buying": "add to, buy now, quantity, sku, sold out",
    "posting": "ago, reply, replies, wrote, posts, quote, am, pm",
}

CUES = tuple(_PHRASES)  # at most sixteen
LEADING_CUES = CUES[:8]  # those that can head a section
_BIT_OF = {
    tuple(phrase.encode().split()): 1 << index
    for index, phrases in enumerate(_PHRASES.values())
    for phrase in phrases.split(",")
}
_WORD_BITS = {phrase[0]: bit for phrase, bit in _BIT_OF.items() if len(phrase) == 1}
_OPENING_WORDS = frozenset(phrase[0] for phrase in _BIT_OF if len(phrase) > 1)
_FIRST_WORDS = _OPENING_WORDS.union(_WORD_BITS)


def cue_bits(words: list[bytes]) -> int:
    """A bit for each kind of cue among these lower-case words."""
    bits = 0
    for word in _FIRST_WORDS.intersection(words):
        bits |= _WORD_BITS.get(word, 0)
        if word in _OPENING_WORDS:
            at = words.index(word)
            phrase = tuple(words[at : at + 3])
            bits |= _BIT_OF.get(phrase, 0) | _BIT_OF.get(phrase[:2], 0)
    return bits
