"""Run each lesson under nbval twice, and audit it in the same kernels.

The worked copy runs on the photographs, where they are at hand, and the student copy on the
synthetic eyes that stand in for them offline.
"""

from collections import defaultdict
from functools import cache
from pathlib import Path

import nbformat
import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

from iristeach import InputError
from iristeach.course.copies import student_copy, tags
from iristeach.data import closeups, infrared, portraits

AUDIT = Path(__file__).parents[1] / "tests" / "lessons" / "lesson_audit.py"
AUDITS = (
    "every_figure_is_described",
    "only_solutions_pass",
    "controls_are_in_words",
    "every_control_matters",
    "any_eye_can_be_chosen",
)
# In an empty folder, a lesson that assembles the student's steps finds none.
OFFLINE = """import os, tempfile
os.environ["IRISTEACH_DATA"] = "no such folder"
os.chdir((_folder := tempfile.TemporaryDirectory(ignore_cleanup_errors=True)).name)"""


@cache
def photographs_at_hand():
    try:
        for portrait in portraits.people("dev"):
            portrait.path(), portrait.landmarks()
        for _, second in portraits.pairs("dev"):
            second.path()
        for frame in infrared.frames("train") + infrared.frames("dev"):
            frame.path()
        for name in closeups.NAMES:
            closeups.image(name)
    except InputError:
        return False
    return True


def audit(name):
    return f"import runpy; runpy.run_path({str(AUDIT)!r})[{name!r}](globals())"


class Copy(IPyNbFile):
    def cell(self, name, source, number=0):
        cell, options = nbformat.v4.new_code_cell(source), defaultdict(bool)
        return IPyNbCell.from_parent(self, name=name, cell_num=number, cell=cell, options=options)


class Worked(Copy):
    def collect(self):
        yield self.cell("demand_alt_text", audit("demand_alt_text"))
        for item in super().collect():
            if "regression" in tags(item.cell) and not photographs_at_hand():
                item.add_marker(pytest.mark.skip("this checks a claim about the photographs"))
            yield item
        for name in AUDITS:
            yield self.cell(name, audit(name))


class Student(Copy):
    def collect(self):
        self.nb = nbformat.from_dict(student_copy(self.path))
        yield self.cell("offline", OFFLINE)
        for number, cell in enumerate(c for c in self.nb.cells if c.cell_type == "code"):
            yield self.cell(f"Cell {number}", cell.source, number)
        yield self.cell("nothing_is_solved", audit("nothing_is_solved"))


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path, parent):
    """Put the two copies in place of the notebook that nbval has collected."""
    collectors = []
    for found in (yield):
        if not isinstance(found, IPyNbFile):
            collectors.append(found)
            continue
        for kind in (Worked, Student):
            nodeid = f"{found.nodeid}::{kind.__name__.lower()}"
            collectors.append(kind.from_parent(parent, path=file_path, nodeid=nodeid))
            collectors[-1].extra_keyword_matches.add(f"{kind.__name__.lower()}_copy")  # for -k
    return collectors
