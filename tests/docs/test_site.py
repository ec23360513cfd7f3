"""The site's settings, on a checkout of one small lesson. `.ci/run` builds the real site."""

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
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

TOP = Path(__file__).parents[2]
driver = SimpleNamespace(**runpy.run_path(str(TOP / "benchmarks" / "lab_driver.py")))

LESSON = "# Lesson\n\nThe limbus.\n\n$$" + " + ".join(["x^2"] * 14) + "$$"
EXPLORER = """
import ipywidgets
from iristeach.core.parameters import Spec
from iristeach.course import eyes, plots
from iristeach.course.explorer import Explorer

def view(eye, level):
    return [plots.picture(eye), plots.picture(eye.image[..., 0] < level)]

display(ipywidgets.FileUpload())
plots.table(["mask"], [["empty"]])
plots.show(plots.picture(eyes.get("closed")), alt="A shut eye")
Explorer(view, eyes=["synthetic"], level=Spec(80, 0, 240, "grey level"), alt="A threshold")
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
    "install.md": "# Limbus tools",
    "glossary.md": "# Glossary\n\nThe limbus.",
    "api/limbus.md": "# Limbus\n\n```{py:function} limbus()\n```",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    pytest.importorskip("myst_nb", reason='needs the extra "site"')
    top = tmp_path_factory.mktemp("checkout")
    shutil.copytree(TOP / "docs/theme", top / "docs/theme")
    (top / "docs/conf.py").write_bytes((TOP / "docs/conf.py").read_bytes() + b"apidoc_modules = []")
    for folder in "notebooks", "docs/api":
        (top / folder).mkdir()
    cells = [new_markdown_cell(LESSON), *map(new_code_cell, [EXPLORER, EXERCISE])]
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
    assert 'alt="A shut eye"' in page and "<table" in page and "widget-view" not in page
    assert "1729" in page.partition("<summary>Solution")[2]
    with ZipFile(path.parent / re.search(r'href="([^"]*)" download', page)[1]) as course:
        assert course.namelist()[0].endswith("/notebooks/01.ipynb")


def test_it_works_on_a_phone(built):
    if not driver.has_chromium():
        pytest.skip("no Chromium: put one on PATH, or run `playwright install chromium`")
    files = partial(SimpleHTTPRequestHandler, directory=built[0])
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), files) as server,
        driver.browser_page(390, 844, has_touch=True, is_mobile=True) as page,
    ):
        Thread(target=server.serve_forever, daemon=True).start()
        site, fetched = f"http://127.0.0.1:{server.server_port}", set()
        page.on("request", lambda request: fetched.add(request.url))
        page.goto(f"{site}/notebooks/01.html")
        page.wait_for_function("document.querySelector('mjx-math')?.style.fontSize")
        formula = page.locator("mjx-math").bounding_box()
        assert 0 <= formula["x"] < formula["x"] + formula["width"] <= 390

        picture = page.get_by_role("img", name="A threshold").locator("img").first
        first = picture.get_attribute("src")
        page.get_by_role("slider").tap()  # in its middle
        expect(page.locator("output")).to_have_text("120")
        expect(picture).not_to_have_attribute("src", first, timeout=60_000)
        assert sum(address.endswith(".webp") for address in fetched) <= 2
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

        page.goto(f"{site}/search.html?q=limbus")
        page.wait_for_selector(".search-summary:has-text('finished')")
        found = [link.get_attribute("href") for link in page.locator("ul.search li > a").all()]
        assert set(found[:2]) == {"docs/glossary.html", "notebooks/01.html"}
        assert found[2] == "docs/install.html" and "api" in found[-1]
        server.shutdown()
