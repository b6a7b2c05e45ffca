"""TeX from the spans that KaTeX draws, for pages that leave out the source and the MathML."""

from selectolax.lexbor import LexborNode

_MAX_DEPTH = 120
_COMMANDS = {"overline": "overline", "underline": "underline", "text": "text", "mathbb": "mathbb"}
_ACCENTS = {"^": "hat", "ˉ": "bar", "~": "tilde", "˜": "tilde", "˙": "dot", "¨": "ddot", "": "vec"}
_UNDRAWN = frozenset({"svg", "script", "style", "-comment"})


def tex_of(node: LexborNode, depth: int = 0) -> str:
    if node.is_text_node:
        return (node.text_content or "").replace("\u200b", "")
    if node.tag in _UNDRAWN or depth > _MAX_DEPTH:
        return ""
    classes = _classes(node)
    if "mtable" in classes:
        columns = [_stack(column, depth) for column in node.iter() if _stack_in(column)]
        height = max(map(len, columns), default=0)
        rows = [
            " & ".join(c[row] for c in columns if row < len(c)) for row in range(min(height, 99))
        ]
        return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"
    stack = _stack_in(node)
    if stack is not None:
        return _stacked(node, classes, stack, _stack(node, depth), depth)
    text = "".join([tex_of(child, depth + 1) for child in node.iter(include_text=True)])
    if "mop" in classes and text.isascii() and text.isalpha():
        return f"\\{text} "
    return _with_command(classes, text)


def _classes(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").split()


def _with_command(classes: list[str], text: str) -> str:
    command = next((_COMMANDS[name] for name in classes if name in _COMMANDS), "")
    return f"\\{command}{{{text}}}" if command and text else text


def _stack_in(node: LexborNode) -> LexborNode | None:
    """KaTeX puts whatever is above or below something else in a "vlist" table."""
    return next((child for child in node.iter() if "vlist-t" in _classes(child)), None)


def _rows(node: LexborNode) -> list[LexborNode]:
    stack = _stack_in(node)
    row = next(stack.iter(), None) if stack else None
    cell = next(row.iter(), None) if row else None
    return list(cell.iter()) if cell else []


def _stack(node: LexborNode, depth: int) -> list[str]:
    """The stacked parts in source order: bottom first, but top first in a matrix."""
    return [tex_of(row, depth + 4).strip() for row in _rows(node)]


def _stacked(
    node: LexborNode, classes: list[str], stack: LexborNode, rows: list[str], depth: int
) -> str:
    parts = list(filter(None, rows))
    hangs_below = "vlist-t2" in _classes(stack)
    if not parts:
        return ""
    if "mfrac" in classes and len(parts) == 2:
        return f"\\{'frac' if len(rows) > 2 else 'binom'}{{{parts[1]}}}{{{parts[0]}}}"
    if "msupsub" in classes:
        if len(parts) == 2:
            return f"_{{{parts[0]}}}^{{{parts[1]}}}"
        return f"{'_' if hangs_below else '^'}{{{parts[0]}}}"
    if "sqrt" in classes:
        index = "".join(tex_of(x, depth + 1) for x in node.iter() if "root" in _classes(x))
        return f"\\sqrt{f'[{index}]' if index else ''}{{{parts[0]}}}"
    if "accent" in classes:
        return f"\\{_ACCENTS.get(''.join(parts[1:]), 'hat')}{{{parts[0]}}}"
    if "op-limits" in classes and len(parts) > 1:
        lowest = list(_rows(node)[0].iter())[-1:]
        if lowest and "sizing" in _classes(lowest[0]):  # a limit is set in smaller type
            return f"{parts[1]}_{{{parts[0]}}}" + "".join(f"^{{{top}}}" for top in parts[2:])
        return f"{parts[0]}^{{{parts[1]}}}"
    return _with_command(classes, " ".join(parts))
