"""Stock phrases that announce what follows: comments, teasers, small print.

They add to the evidence from structure, which has to carry a page in any other language alone.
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
}

CUES = tuple(_PHRASES)  # eight, so that a byte holds them
_CUE_OF = {
    tuple(phrase.encode().split()): index
    for index, phrases in enumerate(_PHRASES.values())
    for phrase in phrases.split(",")
}
_FIRST_WORDS = frozenset(phrase[0] for phrase in _CUE_OF)


def cue_bits(words: list[bytes]) -> int:
    """A bit for each kind of cue among these lower-case words."""
    bits = 0
    for word in _FIRST_WORDS.intersection(words):
        at = words.index(word)
        for size in (1, 2, 3):
            if (cue := _CUE_OF.get(tuple(words[at : at + size]))) is not None:
                bits |= 1 << cue
    return bits
