"""The text source of a lecture. docs/slides.md describes its keys."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from string import Formatter
from typing import Any

FOLDER = Path(__file__).with_name("lectures")


@dataclass(frozen=True)
class Slide:
    """One slide as it is written. Any text may hold ``{expressions}``, as an f-string does."""

    title: str
    minutes: float
    notes: str
    lesson: int = 0
    figure: str = ""
    panels: list[int] = field(default_factory=list)
    settings: list[dict[str, Any]] = field(default_factory=list)
    draw: list[str] = field(default_factory=list)
    alt: str = ""
    crop: list[float] = field(default_factory=list)
    lettering: float = 1
    captions: list[str] = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    credit: str = ""
    kind: str = ""

    def expressions(self) -> list[str]:
        """Return the Python expressions in all the texts, and those that draw."""
        cells = [cell for row in self.table for cell in row]
        texts = self.title, self.notes, self.credit, *self.words, *self.captions, *cells
        fields = (code for text in texts for _, code, _, _ in Formatter().parse(text))
        return [*filter(None, fields), *self.draw]


@dataclass(frozen=True)
class Lecture:
    """A lecture. Its ``name`` is that of its source and of its deck, such as "4_iris_code"."""

    name: str
    title: str
    about: str
    notes: str
    slides: list[Slide]
    credit: str = ""

    @property
    def number(self) -> int:
        """Its place in the course, from 1."""
        return int(self.name.partition("_")[0])


def lectures() -> list[Lecture]:
    """Read all the lectures, in order."""
    found = []
    for file in sorted(FOLDER.glob("*.toml")):
        keys = tomllib.loads(file.read_text(encoding="utf-8"))
        slides = [Slide(**slide) for slide in keys.pop("slide")]
        found.append(Lecture(file.stem, slides=slides, **keys))
    return found
