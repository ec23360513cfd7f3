"""The site's settings, on a checkout of one small lesson. `.ci/run` builds the real site."""

import html
import json
import re
import runpy
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from types import SimpleNamespace
from zipfile import ZipFile

import nbformat
import numpy as np
import PIL.Image
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from iristeach.core.parameters import Spec
from iristeach.course import copies, plots
from iristeach.course.explorer import Explorer

TOP = Path(__file__).parents[2]
driver = SimpleNamespace(**runpy.run_path(str(TOP / "benchmarks" / "lab_driver.py")))

LESSON = "# Lesson\n\nThe limbus.\n\n$$" + " + ".join(["x^2"] * 14) + "$$"
EXPLORER = """
import ipywidgets
from iristeach.core.parameters import Spec
from iristeach.course import diagrams, eyes, plots
from iristeach.course.explorer import Explorer

def view(eye, level, rows, across, invert):
    mask = (eye.image[:rows, :across, 0] < level) ^ invert
    return [plots.picture(mask, f"{eye.name} {level} {rows} {across} {invert}")]

display(ipywidgets.FileUpload())
plots.table(["mask"], [["empty"]])
plots.show(plots.picture(eyes.get("closed")), alt="A shut eye")
plots.show(plots.chart("Wide", "x", "y", plots.line([0, 1], [0, 1])), columns=1, alt="A chart")
boxes = {str(n): (n, 0, "A step") for n in range(6)}
plots.described(diagrams.board(boxes, [("0", "1")]), "A diagram")
Explorer(
    view,
    eyes=["synthetic", "synthetic dark"],
    level=Spec(80, 0, 240, "grey level"),
    rows=Spec(40, 20, 60, "rows"),
    across=Spec(40, 20, 60, "columns"),
    invert=False,
    alt="A threshold",
)
"""
NEEDS = """[01.view]
eyes = 1
at = { rows = [20], across = [60] }
together = [["level", "rows"]]
"""
EXERCISE = "def answer():\n    ### BEGIN SOLUTION\n    return 1729\n    ### END SOLUTION"
PAGES = {
    "index.md": """# Home
[whole](../notebooks/01.ipynb#lesson) [broken](nowhere.md) [broken](../notebooks/01.ipynb#nothing)
```{toctree}
/notebooks/01
install
glossary
api/limbus
```""",
    "install.md": "# Installing\n\n## Limbus tools",
    "glossary.md": "# Glossary\n\nThe limbus. Install.\n\n## Install",
    "frames.toml": NEEDS,
    "api/limbus.md": "# Limbus\n\n```{py:function} limbus()\n```",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    pytest.importorskip("myst_nb", reason='needs the extra "site"')
    top = tmp_path_factory.mktemp("checkout")
    shutil.copytree(TOP / "docs/theme", top / "docs/theme")
    (top / "docs/conf.py").write_bytes((TOP / "docs/conf.py").read_bytes() + b"apidoc_modules = []")
    for name in "figures.py", "frames.py", "lessons.py":
        shutil.copy(TOP / "docs" / name, top / "docs")
    for folder in "notebooks", "docs/api":
        (top / folder).mkdir()
    question = new_markdown_cell('Choose the eye "closed".')
    cells = [new_markdown_cell(LESSON), question, *map(new_code_cell, [EXPLORER, EXERCISE])]
    lesson = new_notebook(cells=cells)
    lesson.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(lesson, top / "notebooks/01.ipynb")
    for name, text in PAGES.items():
        (top / "docs" / name).write_text(text, "utf-8")
    command = sys.executable, "-m", "sphinx", "-M", "html", ".", "site", "-c", "docs", "-W"
    return top / "site/html", subprocess.run(command, cwd=top, capture_output=True, check=False)


def test_broken_links_fail_the_build(built):
    _, build = built
    assert build.returncode != 0
    no_page, no_heading = re.findall(rb"WARNING: .*", build.stderr)
    assert b"nowhere" in no_page and b"nothing" in no_heading


def test_a_lesson_is_self_contained_and_says_where_to_get_the_course(built):
    path = built[0] / "notebooks/01.html"
    page = path.read_text("utf-8")
    loaded = re.findall(r'(?:src|stylesheet"[^>]* href)="(?!data:)([^"?]+)', page)
    assert all((path.parent / address).is_file() for address in loaded)
    assert 'aria-label="A shut eye"' in page and "<table" in page and "widget-view" not in page
    assert "1729" in page.partition("<summary>Solution")[2]
    with ZipFile(path.parent / re.search(r'href="([^"]*)" download', page)[1]) as course:
        assert course.namelist()[-1].endswith("/notebooks/01.ipynb")


@pytest.fixture(scope="module")
def phone(built):
    if not driver.has_chromium():
        pytest.skip("no Chromium: put one on PATH, or run `playwright install chromium`")
    files = partial(SimpleHTTPRequestHandler, directory=built[0])
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        with driver.browser_page(390, 844, has_touch=True, is_mobile=True, base_url=site) as page:
            yield page
        server.shutdown()


def test_formulas_charts_and_diagrams_can_be_read_on_a_phone(phone):
    phone.goto("/notebooks/01.html")
    phone.wait_for_function("document.querySelector('mjx-math')?.style.fontSize")
    formula = phone.locator("mjx-math").bounding_box()
    assert 0 <= formula["x"] < formula["x"] + formula["width"] <= 390
    chart = phone.get_by_role("group", name="A chart").locator("img")
    for picture in chart, phone.get_by_role("img", name="A diagram"):
        picture.scroll_into_view_if_needed()
        drawn = picture.evaluate("async (p) => (await p.decode(), p.naturalWidth)")
        assert 0.7 * drawn <= picture.bounding_box()["width"] <= 390
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390


def test_controls_keep_their_values_or_say_that_they_cannot(phone):
    fetched = set()
    phone.on("request", lambda request: fetched.add(request.url))
    phone.goto("/notebooks/01.html")
    explorer = phone.locator("figure.explorer")
    title, notice = explorer.locator(".panels p").first, explorer.locator(".foot p")
    level, rows, across = explorer.get_by_role("slider").all()
    shows = partial(expect(title).to_have_text, timeout=60_000)

    level.tap()  # in its middle
    shows(re.compile("synthetic (80|120) 40 40 False"))
    level.press("End")
    explorer.get_by_role("checkbox").check()
    rows.press("Home")
    assert explorer.locator("option").all_inner_texts() == ["synthetic", "closed"]
    explorer.get_by_role("combobox").select_option(label="closed")
    shows("closed 240 20 40 True")
    expect(notice).to_be_empty()

    across.press("End")
    shows("closed 80 40 60 True")
    expect(notice).to_contain_text("“grey level” is now 80 and “rows” is now 40")
    assert explorer.locator(".pushed output").all_inner_texts() == ["80", "40"]

    phone.add_style_tag(content=".panels { padding-bottom: 200vh }")
    explorer.evaluate("(e) => e.scrollIntoView({ block: 'end', behavior: 'instant' })")
    expect(level).to_be_in_viewport()

    explorer.get_by_role("button", name="Reset").tap()
    shows("closed 80 40 40 False")
    expect(notice).to_be_empty()
    assert sum(address.endswith(".webp") for address in fetched) <= 12  # only what was shown


def test_search_finds_titles_first_and_the_api_last(phone):
    def found(words):
        phone.goto(f"/search.html?q={words}")
        phone.wait_for_selector(".search-summary:has-text('finished')")
        return [link.get_attribute("href") for link in phone.locator("ul.search li > a").all()]

    assert found("install")[0] == "docs/install.html"
    pages = found("limbus")
    assert set(pages[:2]) == {"docs/glossary.html", "notebooks/01.html"}
    assert pages[2].startswith("docs/install.html") and "api" in pages[-1]


@pytest.fixture
def docs(monkeypatch):
    monkeypatch.syspath_prepend(TOP / "docs")
    return SimpleNamespace(**{name: __import__(name) for name in ("figures", "frames", "lessons")})


def threshold(eye, level):
    return [plots.picture(eye.image[..., 0] < level)]


def test_the_frames_are_the_explorers_own(docs, tmp_path):
    shown = Explorer(threshold, eyes=["synthetic"], level=Spec(80, 0, 240, "level"), alt='A "cut"')
    needs = docs.frames.Needs(at={"level": [7, 150]})
    figure = docs.frames.rendered(shown, needs, docs.figures.Figures(tmp_path / "frames"))
    given = json.loads(html.unescape(re.search(r'data-explorer="(.*?)"', figure)[1]))
    eyes, levels = (control["words"] for control in given["controls"])
    assert (eyes, levels) == (["synthetic", "closed"], ["7", "80", "150"])
    assert 'aria-label="A &quot;cut&quot;"' in figure and len(given["frames"]) == 6
    for frame in given["frames"]:
        shown.set(eye=eyes[frame["at"][0]], level=int(levels[frame["at"][1]]))
        file = re.search(r'src="\.\./(.*?)"', given["texts"][frame["panels"][0]])[1]
        pixels = np.asarray(PIL.Image.open(tmp_path / file), float)
        assert np.abs(pixels - shown.panels[0].draw(400, 300)).mean() < 2


@pytest.mark.parametrize(
    ("needs", "message"),
    [
        ({"together": [["level", "gone"]]}, "the control 'gone'"),
        ({"at": {"level": [241]}}, "cannot reach"),
        ({"at": {"eye": ["blue"]}}, "cannot reach"),
        ({"quoted": ["ok", "narrow"]}, "the eye 'narrow'"),
    ],
)
def test_needs_that_an_explorer_cannot_meet_are_refused(docs, needs, message):
    shown = Explorer(threshold, eyes=["synthetic"], level=Spec(80, 0, 240, "level"))
    with pytest.raises(ValueError, match=message):
        docs.frames.check(shown, docs.frames.Needs(**needs))


def test_the_table_of_frames_names_only_explorers_of_the_lessons(docs):
    lessons = {path.name[:2]: copies.student_copy(path)["cells"] for path in copies.lessons()}
    for number, views in docs.lessons.table().items():
        assert views.keys() <= {docs.lessons.view(cell) for cell in lessons[number]}, number


def test_the_download_has_all_that_lab_needs_and_no_assignment(tmp_path, monkeypatch):
    pytest.importorskip("sphinx", reason='needs the extra "site"')
    monkeypatch.setenv("IRISTEACH_STILL", "")  # so that what conf.py sets is undone
    monkeypatch.syspath_prepend(TOP / "docs")
    pack_course = runpy.run_path(str(TOP / "docs/conf.py"))["pack_course"]
    pack_course(SimpleNamespace(srcdir=TOP, outdir=tmp_path), None)
    with ZipFile(tmp_path / "iristeach.zip") as course:
        course.extractall(tmp_path / "unpacked")
        assert not any(re.search("/(lecturer|tests)/", name) for name in course.namelist())
    (top,) = (tmp_path / "unpacked").iterdir()
    for name in "run.py", "pyproject.toml", "notebooks/diagrams.toml", "notebooks/checks":
        assert (top / name).exists()
    monkeypatch.setenv("PYTHONPATH", str(top))
    subprocess.run([sys.executable, "-m", "iristeach", "lab", "--copy-only"], cwd=top, check=True)
    assert (top / "iristeach-course" / copies.lessons()[0].name).is_file()
