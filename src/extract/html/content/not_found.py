"""Whether a page says that nothing is at its address. Cases: soft-404, guard-about-404."""

import re

from selectolax.lexbor import LexborHTMLParser

from odysseus_web_mcp.extract.html.meta.metadata import Metadata
from odysseus_web_mcp.extract.html.walk.blocks import CODE, HEADING, Layout
from odysseus_web_mcp.text.characters import weight

_MAX_CHARS = 900  # of text outside links: an article about the error says more
_MAX_CHARS_IF_MARKED = 3000  # a site may fill its error page with teasers
_MAX_NOTICE_CHARS = 120
_PROSE_CHARS = 120
_TITLE_PARTS = re.compile(r" [-–—:/] |[|·•»_｜]")
_MARKED_BODY = re.compile(r"(?:error|page|template)[-_]?404|not[-_]?found", re.IGNORECASE)
_APOLOGY = (
    r"(?:(?:w?h?oo+ps|uh.oh|oh no|hmm+|(?:we(?:.re| are) )?sorry|but|(?:it )?looks like|http"
    r"|error code|error"
    r"|erreur|errore?|fehler|fout|błąd|ошибка|hata|o?ups|hoppla|désolé|lo sentimos|извините|抱歉"
    r"|对不起|错误|エラー|4(?:04|10))\W*){0,4}"
)
_THING = r"(?:web ?)?(?:page|file|article|post|product|item|content|document|video|url|resource)"
_ASKED = r"(?: (?:that )?you(?:.re| are| were|.ve| have)? (?:looking for|requested|asked for))?"
_MISSING = (
    rf"(?:(?:the|this|that) )?(?:requested )?(?:{_THING}{_ASKED} )?(?:(?:was |is )?not found"
    r"|(?:can.?t|cannot|could ?n.t) be found|(?:does ?n.t|no longer) exists?)"
    r"(?: or (?:has been|was) (?:re)?moved)?"
    rf"|(?:(?:the|this|that) )?(?:requested )?{_THING}{_ASKED} (?:(?:is |has gone )?missing"
    r"|(?:is ?n.t |is no longer |not |is un|un)(?:available|here)|has been (?:removed|deleted))"
    r"|(?:we )?(?:can.?t|cannot|could ?n.t) (?:seem to )?find (?:the|this|that|what)"
    rf"(?: {_THING})?{_ASKED}|no such {_THING}"
    r"|nothing (?:was )?found(?: at this location| here)?"
    rf"|the {_THING}{_ASKED} (?:might|may) have been (?:re)?moved.*"
    r"|não (?:encontramos|conseguimos encontrar) (?:a|esta|essa) página(?: \w+){0,3}"
    r"|(?:(?:die|diese) )?(?:\w+ )?seite (?:wurde |konnte )?(?:leider )?(?:nicht gefunden"
    r"(?: werden)?|(?:existiert|gibt es) (?:leider )?nicht(?: mehr)?)|nicht gefunden"
    r"|no (?:hemos (?:podido )?|pudimos |podemos |se (?:ha )?)?"
    r"enc\w+ (?:la|esta) página(?: \w+){0,3}"
    r"|(?:(?:так|эт|запр)\w+ )?страниц[аы] (?:не существует|нет|не найдена|удалена)"
    r"|there is currently no text in this page"
    r"|(?:(?:la|cette|esta|a|questa|deze) )?p[aá]g(?:e|ina) (?:\w+ ){0,3}(?:introuvable|non trouvée"
    r"|n.existe (?:pas ou plus|pas|plus)"
    r"|n(?:o|ão) (?:foi )?(?:encontrada|existe)|non (?:trovata|esiste)(?: o .+)?"
    r"|niet gevonden|bestaat niet|nu a fost găsită)"
    r"|(?:страница )?не найден[ао]|сторінку не знайдено|nie znaleziono strony"
    r"|strona nie (?:istnieje|została znaleziona)|stránka nenalezena|sayfa bulunamadı"
    r"|sidan (?:hittades inte|kunde inte hittas)|siden (?:blev|ble) ikke fun[dn]et|sivua ei löy\w+"
    r"|halaman tidak ditemukan|không tìm thấy trang|η σελίδα δεν βρέθηκε|الصفحة غير موجودة"
    r"|.{0,12}ページ[がは]見つかりません(?:でした)?|.{0,8}(?:页面|頁面|网页)(?:不存在|未找到|没有找到)"
    r"|找不到.{0,4}(?:页面|頁面|网页|網頁)|.{0,8}페이지를 찾을 수 없습니다|ไม่พบหน้า.{0,15}"
)
_NOTICE = re.compile(rf"\W*{_APOLOGY}(?:{_MISSING})(?:\W+(?:error|404)){{0,2}}\W*", re.IGNORECASE)
_ONLY_CODE = re.compile(rf"\W*{_APOLOGY}404(?:\W*(?:error|page|fehler|エラー))?\W*", re.IGNORECASE)
_STARTS_WITH_CODE = re.compile(rf"{_APOLOGY}404 ?[-–—:|.]", re.IGNORECASE)  # in any language


def is_not_found(
    layout: Layout, kept: list[int], metadata: Metadata, tree: LexborHTMLParser
) -> bool:
    """The title or the opening must say so and nothing else, and little may follow."""
    is_marked = bool(tree.body and _MARKED_BODY.search(tree.body.attrs.get("class") or ""))
    limit, chars = _MAX_CHARS_IF_MARKED if is_marked else _MAX_CHARS, 0
    for index in kept:
        block = layout.blocks[index]
        chars += max(0, weight(block.text) - block.link_chars)
        if chars > limit or block.kind == CODE:
            return False
    if metadata.is_thread or (metadata.published and metadata.is_article and not is_marked):
        return False
    if not is_marked and sum(weight(layout.blocks[at].text) > _PROSE_CHARS for at in kept) > 3:
        return False  # it explains the error
    title, main = metadata.title, [layout.blocks[index] for index in kept[:5]]
    heading = next((block.text for block in main if block.kind == HEADING), "")
    first_lines = [block.text.partition(". ")[0] for block in main[:2] if not block.frames]
    lines = (title, *_TITLE_PARTS.split(title), heading, *first_lines)
    if is_marked or any(_is_notice(line.strip()) for line in lines):
        return True
    return any(map(_STARTS_WITH_CODE.match, (title, heading)))


def _is_notice(line: str) -> bool:
    return len(line) < _MAX_NOTICE_CHARS and bool(
        _NOTICE.fullmatch(line) or _ONLY_CODE.fullmatch(line)
    )
