"""The papers' flow diagrams."""

import pytest

from iristeach import InputError
from iristeach.course import diagrams, plots


@pytest.mark.parametrize(("method", "box"), [("li2010", "closed"), ("tan2011", "centre")])
def test_only_the_lessons_step_is_marked_and_the_alt_text_names_it(method, box, monkeypatch):
    shown = []
    monkeypatch.setattr(plots, "described", lambda *given: shown.extend(given))
    diagrams.paper(method, box)
    figure, alt = shown
    boxes = [text for text in figure.axes[0].texts if text.get_bbox_patch()]
    [marked] = [text for text in boxes if text.get_bbox_patch().get_linewidth() == 3]
    assert box in marked.get_text() and box in alt.split("Marked")[1]


def test_an_unknown_box_is_refused():
    with pytest.raises(InputError, match="eyebrow"):
        diagrams.paper("li2010", "eyebrow")
