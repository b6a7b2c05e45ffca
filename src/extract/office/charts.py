"""Formats the numbers that a chart in a docx or pptx stores: 45292 may be a date, 0.15 be 15%."""

from contextlib import suppress
from datetime import date, timedelta

from odysseus_web_mcp.extract.office.number_formats import formatter, is_date_format, plain_number
from odysseus_web_mcp.extract.office.package import Package


def format_charts(package: Package, part: str) -> None:
    for chart in map(package.xml, set(package.related(part, "chart").values())):
        system = chart.find("{*}date1904")
        is_1904 = system is not None and system.get("val") not in ("0", "false")
        day_zero = date(1904, 1, 1) if is_1904 else date(1899, 12, 30)
        for numbers in chart.iter("{*}numCache", "{*}numLit"):
            element = numbers.find("{*}formatCode")
            if element is None:
                continue
            code, element.text = element.text or "", "General"  # so that it is applied once
            show, is_date = formatter(code) or plain_number, is_date_format(code)
            for value in numbers.iter("{*}v") if code != "General" else ():
                with suppress(ValueError, OverflowError):
                    number = float(value.text or "")
                    value.text = str(day_zero + timedelta(number)) if is_date else show(number)
