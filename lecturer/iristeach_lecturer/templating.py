"""Filling in the Jinja files of the folder ``templates``."""

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("iristeach_lecturer"),
    autoescape=jinja2.select_autoescape(["html", "xml"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


def fill(name: str, /, **values: object) -> str:
    """Return a template's text. In an HTML or XML template every value is escaped."""
    return _TEMPLATES.get_template(name).render(values)


def printable(line: str) -> str:
    """Spell out what would steer a terminal, or break the line."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)
