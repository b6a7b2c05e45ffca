"""The styles of an ods, in Excel's terms."""

import re

from odysseus_web_mcp.extract.office.elements import Element, attributes_of, local_name
from odysseus_web_mcp.extract.office.inheritance import with_inherited
from odysseus_web_mcp.extract.office.odf import PARENT_STYLE, own_properties
from odysseus_web_mcp.extract.office.runs import position_at
from odysseus_web_mcp.extract.sheets.sheet import WHITE, CellStyle, Font, colour_of, number_in

_LOCAL_CURRENCY = "[$]"
_CODES = {"percentage": "0%", "time": "[h]:mm:ss.0"}  # for a cell whose style has no format


class OdsStyles:
    def __init__(self) -> None:
        self._own: dict[str, dict[str, str]] = {}  # each style's attributes and properties
        self._inherited: dict[str, dict[str, str]] = {}
        self._formats: dict[str, Element] = {}
        self._made: dict[tuple[str, str, str], CellStyle] = {}

    def add(self, styles: Element) -> None:
        for style in styles.iterchildren("{*}*"):
            if local_name(style) == "style":
                about = own_properties(style)
                if "font-name" in about:  # such as Symbol1
                    about.setdefault("font-family", re.sub(r"\d+$", "", about["font-name"]))
                self._own[about.get("name", "")] = about
            else:
                self._formats[attributes_of(style).get("name", "")] = style

    def properties(self, name: str) -> dict[str, str]:
        if name not in self._inherited:
            self._inherited[name] = with_inherited(self._own, name, PARENT_STYLE)
        return self._inherited[name]

    def font(self, name: str, around: Font) -> Font:
        given = self.properties(name)
        font = around
        family = given.get("font-family")
        if family:
            font = font._replace(name=family)
        if "text-position" in given:
            font = font._replace(position=position_at(given["text-position"]))
        line = given.get("text-line-through-style") or given.get("text-line-through-type")
        if line:
            font = font._replace(is_struck=line != "none")
        if given.get("font-size", "").endswith("pt"):
            font = font._replace(points=number_in(given["font-size"][:-2], 10))
        if given.get("use-window-font-color") == "true":
            return font._replace(colour=None)
        return font._replace(colour=colour_of(given["color"])) if "color" in given else font

    def cell(self, name: str, kind: str, currency: str = "") -> CellStyle:
        """`kind` is the value's type. `currency` serves a format that takes the computer's own."""
        if (name, kind, currency) not in self._made:
            given = self.properties(name)
            background = given.get("background-color", "transparent")
            fill = WHITE if background == "transparent" else colour_of(background)
            code = self._code(given.get("data-style-name", ""))
            code = code.replace(_LOCAL_CURRENCY, f"[${currency}]")
            if kind == "time" and not self._is_clock(given.get("data-style-name", "")):
                code = _CODES[kind]
            elif kind == "time":
                code = "h:mm:ss.0" if "." in code else "h:mm:ss"
            elif kind == "percentage" and "%" not in code:
                code = _CODES[kind]
            has_conditions = "condition" in given
            self._made[name, kind, currency] = CellStyle(
                self.font(name, Font()), None if has_conditions else fill, code
            )
        return self._made[name, kind, currency]

    def has_format(self, name: str) -> bool:
        return "data-style-name" in self.properties(name)

    def _is_clock(self, name: str) -> bool:
        style = self._formats.get(name)
        return style is not None and attributes_of(style).get("truncate-on-overflow") != "false"

    def _code(self, name: str) -> str:
        """A format lists the ones for other signs first, and ends with its own."""
        style = self._formats.get(name)
        if style is None:
            return ""
        sections = []
        for other in map(attributes_of, style.iterfind("{*}map")):
            condition = other.get("condition", "").removeprefix("value()").strip()
            applied = self._formats.get(other.get("apply-style-name", ""))
            if applied is not None:
                is_sign = condition.lstrip("<>=") == "0"
                sections.append(
                    _section(applied) if is_sign else f"[={condition}]{_section(applied)}"
                )
        return ";".join([*sections, _section(style)])


def _section(style: Element) -> str:
    code = ""
    for part in style:
        tag, given = local_name(part), attributes_of(part)
        if tag in ("text", "currency-symbol") and part.text:
            text = '"' + part.text.replace('"', '"\\""') + '"' if part.text.strip() else " "
            code += text.replace("%", '"%"') if local_name(style) == "percentage-style" else text
        elif tag == "currency-symbol":
            code += _LOCAL_CURRENCY
        elif tag == "number":
            digits = "0" * min(max(int(number_in(given.get("min-integer-digits"))), 1), 30)
            inner = {  # such as the dash of a ZIP code, by the digits after it
                min(int(number_in(attributes_of(each).get("position"))), 30): each.text or ""
                for each in part.iterfind("{*}embedded-text")
            }
            digits = digits.rjust(max(inner, default=0) + 1, "#")
            for after, text in sorted(inner.items(), reverse=True):
                at = len(digits) - after
                digits = f'{digits[:at]}"{text}"{digits[at:]}'
            thousands = (len(str(int(number_in(given.get("display-factor"), 1)))) - 1) // 3
            code += (
                digits + (".0" if number_in(given.get("decimal-places")) else "") + "," * thousands
            )
        elif tag in ("scientific-number", "fraction"):
            code += "0"
        elif tag == "seconds" and number_in(given.get("decimal-places")):
            code += "s.0"
        elif tag == "boolean":
            code += '"TRUE";"TRUE";"FALSE"'
        elif tag == "text-content":
            code += "@"
    return code
