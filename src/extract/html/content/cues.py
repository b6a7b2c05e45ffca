"""Stock phrases that announce what follows: comments, teasers, small print.

In a language that is not listed here, the model has only the page's structure to go by.
"""

import re
from collections.abc import Sequence

_PHRASES = {
    "opinions": """review, reviews, ratings, feedback, testimonials, comment, comments, responses,
        leave a, verified, customers say, clients say, helpful, kommentare, bewertungen, avis,
        commentaires, comentarios, comentários, commenti, комментарии, отзывы, kommentar, antworten,
        commentaire, comentario, reacties, komentarze, komentarz, skomentuj, комментарий,
        комментариев, σχόλια, σχόλιο, yorumlar, 评论, 評論, 跟帖, 留言, コメント, 댓글""",
    "teasers": """related, similar, recommended, recommendations, you may, you might, also like,
        also bought, also viewed, recently viewed, more from, more like, read next, up next,
        popular, trending, most read, latest, recent, keep reading, read also, also read,
        bought together, more stories, more articles, sponsored, advertisement, ähnliche,
        lire aussi, relacionados, relacionadas, похожие, zum thema, auch interessant, lesen sie,
        meistgelesen, weitere artikel, neueste, weiterlesen, anzeige, werbung, interessieren,
        plus lus, publicité, publicidad, más leído, leia também, leggi anche, correlati, lees ook,
        zobacz także, zobacz też, zobacz również, czytaj także, czytaj też, polecamy, najnowsze,
        najpopularniejsze, reklama, читайте также, по теме, популярное, реклама, σχετικά,
        διαβάστε, δημοφιλή, 相关, 相關, 推荐, 推薦, 热门, 熱門, 排行, 最新, 延伸, 猜你, 上一篇,
        下一篇, 関連, おすすめ, ランキング, 관련, 인기""",
    "shop_terms": """shipping, delivery, returns, refund, refunds, warranty, payment, payments,
        financing, seller, cart, checkout, in stock, size guide, size chart, wishlist""",
    "small_print": """privacy, cookie, cookies, terms, copyright, rights reserved, disclaimer,
        affiliate, commission, personal information, personal data, consent, trademarks,
        datenschutz, datenschutzerklärung, impressum, rechte vorbehalten, droits réservés,
        derechos reservados, zastrzeżone, regulamin, права защищены, 版权, 版權, 声明, 聲明, 转载,
        轉載, 転載, 무단""",
    "appeals": """subscribe, newsletter, sign up, sign in, log in, login, register, follow us,
        share, contact us, get started, inbox, your email, donate, click here, facebook, twitter,
        download the, get in touch, join our, abonnieren, anmelden, teilen, drucken, partager,
        compartir, condividi, udostępnij, drukuj, поделиться, подписывайтесь, 分享, 登录, 扫码,
        打印, シェア, 구독""",
    "credits": """about the author, written by, posted, published, updated, min read, tags,
        filed under, photo, getty, credit, joined, table of contents, on this page, foto,
        quelle, veröffentlicht, schlagwörter, źródło, tagi, фото, источник, πηγή, 来源, 來源, 编辑,
        編輯, 责编""",
    "subject": """description, details, features, specifications, specs, overview, ingredients,
        materials, dimensions, about this, highlights""",
    "questions": "faq, faqs, frequently asked, questions",
    "first_person": "i, my, me",
    "buying": "add to, buy now, quantity, sku, sold out",
    "posting": "ago, reply, replies, wrote, posts, quote, am, pm, beiträge, 回复, 回覆, 发表于",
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
# In scripts with no space between words, a phrase is looked for anywhere in a line.
_UNSPACED_BITS = {w.decode(): bit for w, bit in _WORD_BITS.items() if w.decode() >= "\u3040"}
_UNSPACED = re.compile("|".join(_UNSPACED_BITS))
_PUNCTUATION = bytes.maketrans(b"""!"#()*,-./:;?[]|'""", b" " * 17)
_SAMPLE_CHARS = 140
_UNSPACED_SAMPLE_CHARS = 20


def find_cues(texts: Sequence[str]) -> list[int]:
    """For each text, a bit for each kind of cue near its start."""
    # Splitting all at once is far cheaper.
    joined = "\0".join([text[:_SAMPLE_CHARS] for text in texts]).lower().encode()
    lines = joined.translate(_PUNCTUATION).split(b"\0")[: len(texts)]
    bits = list(map(_cue_bits, map(bytes.split, lines)))
    for index, text in enumerate(texts):
        if not text.isascii():
            for phrase in _UNSPACED.findall(text, 0, _UNSPACED_SAMPLE_CHARS):
                bits[index] |= _UNSPACED_BITS[phrase]
    return bits


def _cue_bits(words: list[bytes]) -> int:
    """A bit for each kind of cue among these lower-case words."""
    bits = 0
    for word in _FIRST_WORDS.intersection(words):
        bits |= _WORD_BITS.get(word, 0)
        if word in _OPENING_WORDS:
            at = words.index(word)
            phrase = tuple(words[at : at + 3])
            bits |= _BIT_OF.get(phrase, 0) | _BIT_OF.get(phrase[:2], 0)
    return bits
