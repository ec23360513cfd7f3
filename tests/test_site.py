"""The site's settings, on a checkout of one small lesson. `.ci/run` builds the real site."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from iristeach.teaching.assignments import KERNEL

DOCS = Path(__file__).parents[1] / "docs"
EXPLORER = """
import ipywidgets
from iristeach.course import plots
from iristeach.course.explorer import Explorer

display(ipywidgets.FileUpload())
plots.table(["mask"], [["empty"]])
Explorer(lambda eye: [plots.picture(eye, "An eye")], eyes=["synthetic"])
"""
HOME = b"""# Home
[whole](../notebooks/01.ipynb#lesson) [broken](nowhere.md) [broken](../notebooks/01.ipynb#nothing)
```{toctree}
/notebooks/01
```
"""
EXERCISE = "def answer():\n    ### BEGIN SOLUTION\n    return 1729\n    ### END SOLUTION"


def test_lessons_are_still_and_self_contained_and_broken_links_fail(tmp_path):
    pytest.importorskip("myst_nb", reason='needs the extra "site"')
    shutil.copytree(DOCS / "theme", tmp_path / "docs/theme")
    (tmp_path / "docs/conf.py").write_bytes(
        (DOCS / "conf.py").read_bytes() + b"apidoc_modules = []"
    )
    (tmp_path / "notebooks").mkdir()
    cells = [new_markdown_cell("# Lesson\n\n$x^2$"), *map(new_code_cell, [EXPLORER, EXERCISE])]
    lesson = new_notebook(cells=[*cells, new_markdown_cell("Hint")])
    lesson.metadata.kernelspec = KERNEL
    nbformat.write(lesson, tmp_path / "notebooks/01.ipynb")

    (tmp_path / "docs/index.md").write_bytes(HOME)
    command = sys.executable, "-m", "sphinx", "-M", "html", ".", "site", "-c", "docs", "-W"
    build = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)

    assert build.returncode != 0
    no_page, no_heading = re.findall(rb"WARNING: .*", build.stderr)
    assert b"nowhere" in no_page and b"nothing" in no_heading
    path = tmp_path / "site/html/notebooks/01.html"
    page = path.read_text("utf-8")
    loaded = re.findall(r'(?:src|stylesheet"[^>]* href)="(?!data:)([^"?]+)', page)
    assert all((path.parent / address).is_file() for address in loaded)
    assert any("mathjax" in address for address in loaded)
    assert "<img" in page and "<table" in page and "widget-view" not in page
    assert "1729" in page.partition("<summary>Solution")[2]
