"""Formulas as TeX: the page's own source where it gives one, else a reading of what it draws."""

import re
import unicodedata
from urllib.parse import unquote, unquote_plus

from selectolax.lexbor import LexborHTMLParser, LexborNode

from odysseus_web_mcp.extract.html.elements import katex, mathjax
from odysseus_web_mcp.extract.html.walk.visibility import Attributes
from odysseus_web_mcp.text.characters import decode_entities, one_line

# What goes before, between and after the children of a MathML element.
_SHAPES = {
    "mfrac": (r"\frac{", ("}{",), "}"),
    "msqrt": (r"\sqrt{", (), "}"),
    "mroot": ("{", ("}^{1/",), "}"),
    "msup": ("", ("^{",), "}"),
    "mover": ("", ("^{",), "}"),
    "msub": ("", ("_{",), "}"),
    "munder": ("", ("_{",), "}"),
    "msubsup": ("", ("_{", "}^{"), "}"),
    "munderover": ("", ("_{", "}^{"), "}"),
    "mfenced": ("(", (",",), ")"),
    "mtext": (r"\text{", (), "}"),
    "mtable": (r"\begin{matrix}", (), r"\end{matrix}"),
    "mtr": ("", (), r" \\ "),
    # MathJax's own elements, where it leaves out the MathML.
    "mjx-num": (r"\frac{", (), "}"),
    "mjx-den": ("{", (), "}"),
    "mjx-msqrt": (r"\sqrt{", (), "}"),
    "mjx-msup": ("", ("^{",), "}"),
    "mjx-msub": ("", ("_{",), "}"),
    "mjx-msubsup": ("", ("^{",), "}"),
    "mjx-spacer": ("}_{", (), ""),
    "mjx-over": ("^{", (), "}"),
    "mjx-under": ("_{", (), "}"),
}
# In MathJax's SVG, some parts come in another order than in MathML.
_SVG_SHAPES = _SHAPES | {"msubsup": ("", ("^{", "}_{"), "}")}
_GLYPH_CLASS = re.compile(r"mjx-c([0-9A-F]{2,5})\b")
SOURCE_ATTRIBUTES = ("data-latex", "data-tex", "data-math", "data-formula", "data-equation")
_RENDERED = frozenset({"math", "mjx-container", "svg", "img"})
_FORMULA_SERVICE = re.compile(
    r"(?:m(?:ime|ath)tex(?:\.cgi)?|\.(?:latex|image)"
    r"|/(?:latex|tex|math|equation)(?:\.php|\.cgi)?|/chart(?=\?.*cht=tx))\?"
)
_SOURCE_PARAMETER = re.compile(r"(?:^|&)(?:latex|tex|math|chl|formula|from)=([^&]*)")
_SERVICE_OPTIONS = re.compile(r"\\(?:inline|dpi\{\d+\}|bg[_{]\w+\}?|large|LARGE|small)\s*")
_TEX_COMMAND = re.compile(
    r"(?<![\w:])\\[a-zA-Z]{2,}|\\(?:frac|sqrt|pi|cdot|times)\b|[_^]\{|^\$.+\$$"
)
_MAX_MATHML_CHARS = 20_000
_PLAIN = ("", (), "")
_INVISIBLE = frozenset({"annotation", "annotation-xml", "mphantom", "script", "style", "-comment"})
_INVISIBLE |= {"defs", "title", "mjx-surd"}


def formula(node: LexborNode) -> str:
    """Markdown for <math>, a MathJax <script>, an image, or a wrapper around one."""
    attributes = node.attributes
    if node.tag == "script":
        kind = attributes.get("type") or ""
        math = _parsed_math(node.text()) if "mml" in kind else None
        return formula(math) if math else _delimited(node.text(), "mode=display" in kind)
    parent = node.parent
    classes = f"{attributes.get('class')} {parent.attributes.get('class') if parent else ''}"
    display = attributes.get("display") == "true" or "-display" in classes or "-block" in classes
    math = node if node.tag == "math" else node.css_first("math")
    if math is None and "MathJax" in classes:
        holder = node.css_first("[data-mathml]")
        math = _parsed_math(holder.attributes["data-mathml"] or "") if holder else None
    if math is not None:
        annotation = math.css_first('annotation[encoding*="tex" i]')
        source = annotation.text() if annotation else math.attributes.get("alttext")
        return _delimited(source or _from_mathml(math), math.attributes.get("display") == "block")
    source = next(filter(None, map(attributes.get, SOURCE_ATTRIBUTES)), "")
    if not source and parent is not None:
        source = next(filter(None, map(parent.attributes.get, SOURCE_ATTRIBUTES)), "")
        source = source if re.search(r"[\\^_=]", source) else ""
    if not source:
        image = node if node.tag == "img" else node.css_first("img[alt]")
        if image:
            source = tex_of_image(image.attributes) or image.attributes.get("alt") or ""
    if not source:
        drawn = node.css_first(".katex-html")
        source = katex.tex_of(drawn) if drawn else ""
    svg = node.css_first("svg") if not source and "MathJax_SVG" in classes else None
    if svg is not None:
        return _delimited(mathjax.tex_of_svg(svg), display or "_Display" in classes) or "[formula]"
    return _delimited(source or _from_mathml(node), display)


def _parsed_math(source: str) -> LexborNode | None:
    return LexborHTMLParser(source[:_MAX_MATHML_CHARS]).css_first("math")


def has_better_copy(node: LexborNode) -> bool:
    """MathJax 2 writes a preview, a rendering and the source in a row. Any may be missing."""
    after = node.next
    if after is not None and after.is_empty_text_node:
        after = after.next
    if after is None or not after.is_element_node:
        return False
    if after.tag == "script":
        return (after.attrs.get("type") or "").startswith("math/")
    is_preview = "Preview" in (node.attrs.get("class") or "")
    return is_preview and any(x in (after.attrs.get("class") or "") for x in ("MathJax", "MJX"))


def has_source(node: LexborNode, attributes: Attributes) -> bool:
    """Whether an attribute holds the TeX. Some pages use the same names as switches."""
    source = next(filter(None, map(attributes.get, SOURCE_ATTRIBUTES)), "")
    if source in ("", "true", "false", "inline", "display", "block"):
        return False
    first = node.first_child
    if first is None or first.next is not None:
        return first is None
    if first.is_text_node:
        return source in (first.text_content or "")
    return first.tag in _RENDERED or "katex" in (first.attributes.get("class") or "")


def is_formula_address(address: str) -> bool:
    return "?" in address and _FORMULA_SERVICE.search(address, 0, 200) is not None


def tex_of_image(attributes: Attributes) -> str:
    """The TeX in an image's alt text, or in its address at a service that draws formulas."""
    alt, address = attributes.get("alt") or "", attributes.get("src") or ""
    if ("\\" in alt or "{" in alt or "$" in alt) and _TEX_COMMAND.search(alt, 0, 300):
        return alt
    if not is_formula_address(address):
        return ""
    query = address.partition("?")[2]
    parameter = _SOURCE_PARAMETER.search(query)
    if parameter:
        return unquote_plus(parameter[1])
    if re.match(r"[a-z_-]{3,}=|[a-z]=\w+(?:&|$)", query):  # the options of an ordinary picture
        return ""
    return _SERVICE_OPTIONS.sub("", decode_entities(unquote(query).replace("&space;", " ")))


def _glyph(attributes: Attributes) -> str:
    """MathJax gives each character as a code point, in a class or in data-c."""
    named = _GLYPH_CLASS.search(attributes.get("class") or f"mjx-c{attributes.get('data-c')}")
    return unicodedata.normalize("NFKC", chr(int(named[1], 16))) if named else ""


def _delimited(source: str, display: bool) -> str:
    tex = one_line(source)
    if tex.startswith(r"{\displaystyle ") and tex.endswith("}"):
        tex = tex.removeprefix(r"{\displaystyle ")[:-1].strip()
    if not tex or tex.startswith(("$", r"\(", r"\[")):
        return tex
    return f"$${tex}$$" if display else f"${tex}$"


def _from_mathml(root: LexborNode) -> str:
    parts: list[str] = []
    pending: list[LexborNode | str] = [root]
    has_root = False  # MathJax 2 draws its sign as text
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
        elif item.tag == "-text":
            text = (item.text_content or "").strip()
            parts.append("" if text == "√" and has_root else text)
        elif item.tag not in _INVISIBLE:
            before, between, after = _SHAPES.get(item.tag or "", _PLAIN)
            if item.tag in ("mjx-c", "use", "path"):
                before = _glyph(item.attributes).replace("√", "")
            elif item.tag == "span":
                before, between, after = mathjax.shape_of(item)
                has_root = has_root or before == r"\sqrt{"
            elif item.tag == "g":
                before, between, after = _SVG_SHAPES.get(
                    item.attributes.get("data-mml-node") or "", _PLAIN
                )
            inside: list[LexborNode | str] = [before]
            for index, child in enumerate(item.iter(include_text=True, skip_empty=True)):
                if index and item.tag == "mtr":
                    inside.append(" & ")
                elif 0 < index <= len(between):
                    inside.append(between[index - 1])
                inside.append(child)
            pending += [after, *reversed(inside)]
    return "".join(parts)
