"""Formulas as TeX: the page's own source where it gives one, else a reading of the MathML."""

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.text.characters import one_line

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
}
_PLAIN = ("", (), "")
_INVISIBLE = frozenset({"annotation", "annotation-xml", "mphantom", "script", "style", "-comment"})


def formula(node: LexborNode) -> str:
    """Markdown for <math>, a MathJax <script>, or a renderer's wrapper around either."""
    attributes = node.attributes
    if node.tag == "script":
        return _delimited(node.text(), "mode=display" in (attributes.get("type") or ""))
    math = node if node.tag == "math" else node.css_first("math")
    if math is None:
        image = node if node.tag == "img" else node.css_first("img[alt]")
        source = attributes.get("data-latex") or (image.attributes.get("alt") if image else "")
        return _delimited(source or _from_mathml(node), display=False)
    annotation = math.css_first('annotation[encoding*="tex" i]')
    source = annotation.text() if annotation else math.attributes.get("alttext")
    return _delimited(source or _from_mathml(math), math.attributes.get("display") == "block")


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
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
        elif item.tag == "-text":
            parts.append((item.text_content or "").strip())
        elif item.tag not in _INVISIBLE:
            before, between, after = _SHAPES.get(item.tag or "", _PLAIN)
            inside: list[LexborNode | str] = [before]
            for index, child in enumerate(item.iter(include_text=True, skip_empty=True)):
                if index and item.tag == "mtr":
                    inside.append(" & ")
                elif 0 < index <= len(between):
                    inside.append(between[index - 1])
                inside.append(child)
            pending += [after, *reversed(inside)]
    return "".join(parts)
