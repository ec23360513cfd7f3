"""Checks and their feedback, and the way of a student's answer into the whole method."""

import os
import runpy
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from nbformat.v4 import new_code_cell, new_notebook
from traitlets.config import Config

from iristeach.core.geometry import Circle
from iristeach.course import assembly, patience, plans, slicing
from iristeach.course.checks import lesson01
from iristeach.course.copies import encoded, lessons, student_copy
from iristeach.course.exercises import Case, Checks, Wrong, compare, expect

survivors = runpy.run_path(str(Path(__file__).parents[1] / "lessons/mutants.py"))["survivors"]


@pytest.mark.parametrize(
    ("got", "expected", "says"),
    [
        (None, 1.0, "return statement"),
        (2, 1.0, "you returned 2, but it should be 1. Halve it."),
        (np.nan, 1.0, "returned nan"),
        ("one", 1.0, "returned 'one'"),
        (np.ones((3, 2)), np.ones((2, 3)), r"shape \(3, 2\), but it should be shape \(2, 3\)"),
        (np.eye(3) > 0, np.eye(3) > 1, r"3 of your 9 values are wrong: the first, at \[0, 0\]"),
        (np.eye(3), np.eye(3) > 0, "should be True or False"),
        ([1, [2, 3]], [1, 2], "should be"),
        (np.ones(3), None, "should be None"),
        ((1, 2, 3), Circle(1, 2, 3), r"should be a Circle\(x, y, r\)"),
        ((np.ones(2), np.ones(3)), (np.ones(2), np.zeros(3)), r"in result\[1\]"),
        ([Circle(1, 2, 3)], [Circle(1, 2, 3)] * 2, "has 1 parts"),
        (np.array([1j]), np.array([-1j]), "should be"),
    ],
)
def test_feedback_says_what_is_wrong(got, expected, says):
    with pytest.raises(Wrong, match=says):
        expect(got, expected, "this", mistakes={"Halve it.": 2})
    expect(expected, expected)


def totals(*cases):
    check = Checks()

    @check.exercise()
    def total(answer):
        compare(answer, np.sum, map(Case, cases))

    return check


def test_the_smallest_failing_input_is_shown():
    check = totals(np.full((40, 50), 2), np.full((3, 4), 7), np.zeros((3, 3)))
    verdict = check(lambda grey: grey.max(), "total")
    assert verdict.evidence["grey"].shape == (3, 4)
    assert "[7, 7, 7, 7]" in verdict._repr_html_() and "<img" in verdict._repr_html_()


def test_a_check_survives_any_answer():
    check = totals(np.arange(5))

    verdict = check(lambda values: values["<i>"], "total")
    assert verdict.state == "error" and "IndexError" in verdict.message
    assert "<i>" not in check(lambda values: "<i>", "total")._repr_html_()
    assert "changed its input values" in check(lambda values: values.fill(2) or 10, "total").message
    assert check(np.sum, "total").state == "right"
    assert "total" in check(10).message


@pytest.mark.parametrize(
    ("answer", "hint"),
    [
        (np.max, "The largest."),
        (lambda values: values[-1], "The last."),
        (lambda values: 2, ""),  # like both mistakes on the first case, and like neither after it
        (lambda values: values[1], ""),
        (np.min, ""),  # which two mistakes explain
    ],
)
def test_a_hint_needs_its_mistake_and_no_other_on_every_case(answer, hint):
    check, cases = Checks(), [Case(np.array([1, 2])), Case(np.array([9, 3, 5]))]
    mistakes = {"The largest.": np.max, "The last.": lambda v: v[-1], "Min.": min, "Least.": np.min}

    @check.exercise()
    def total(answer):
        compare(answer, np.sum, cases, mistakes=mistakes)

    verdict = check(answer, "total")
    assert verdict.message.partition("should be 3.")[2].strip() == hint
    assert next(iter(verdict.evidence.values())).tolist() == [1, 2]


def test_mutations_find_a_weak_check():
    cell = """def total(values):
    ### BEGIN SOLUTION
    result, place = 0, 0
    while place < len(values):
        result, place = result + abs(values[place]), place + 1
    return result
    ### END SOLUTION
check(total)"""
    weak = totals(np.array([0, 2, 3])).exercises["total"]
    assert survivors(weak, [cell]) == {
        "abs(values[place]) -> values[place]",
        "result, place = (0, 0) -> result, place = (0, 1)",
    }


def test_a_function_is_cut_out_with_all_that_it_needs_and_no_more():
    cells = [
        "import math\nimport os.path\nfrom functools import cache\n%time 1",
        "x = 1 / 0\nSCALE = 1\nOFFSET = SCALE + 1\nSCALE = 10\nmath.sqrt(-1)",
        "TABLE = {}\nfor n in range(3):\n    TABLE[n] = n * n",
        "def broken(:",
        "def f(x):\n    return 0",
        "@cache\ndef f(x):\n    return helper(x) + OFFSET\n\ndef helper(x):\n"
        "    return SCALE * math.floor(TABLE[x])",
        "SCALE = 'something else'",
    ]
    exec(slicing.program(cells, "f"), names := {})
    assert names["f"](2) == 42 and "os" not in names


HELPER = "import numpy as np\ndef rows(shape):\n    return np.indices(shape[:2])"
ANSWER = """def visible_disc(shape, limbus, upper, lower):
    y, x = rows(shape)
    below, above = upper is None or y >= upper(x), lower is None or y < lower(x)
    return limbus.mask(shape) & below & above
check(visible_disc)"""
WRONG = ANSWER.replace("& above", "")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run cells in a kernel of their own, in an empty folder, and return the last one's value."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.user_ns["check"] = lesson01.check
    yield lambda *cells: [shell.run_cell(cell, store_history=True).result for cell in cells][-1]
    InteractiveShell.clear_instance()


def save(*cells, later=10):
    file = Path("01_the_problem.ipynb")
    nbformat.write(new_notebook(cells=[*map(new_code_cell, cells)]), file)
    os.utime(file, (file.stat().st_mtime + later,) * 2)


def author():
    return assembly.assemble("li2010").authors["disc"]


def test_the_latest_answer_is_used_and_never_a_failing_one(run):
    assert "not in your folder" in author()
    save(later=-20)
    assert "not yet solved" in author()
    assert "my_steps" in run(HELPER, ANSWER).message
    assert author().startswith("**you**")
    assert assembly.assemble("li2010").method.steps["disc"].__name__ == "visible_disc"
    assert run(WRONG).state == "wrong"
    assert "fails its check" in author() and not assembly.assemble("li2010").yours
    save(HELPER, ANSWER, later=-10)
    assert "fails its check" in author()
    save(HELPER, ANSWER)
    assert "01_the_problem.ipynb" in author() and author().startswith("**you**")
    run(ANSWER)
    save(HELPER, WRONG)
    assert "fails its check" in author()
    save(HELPER, "def visible_disc(:")
    assert "fails its check" in author()
    save("def visible_disc(shape, limbus, upper, lower):\n    raise NotImplementedError")
    assert author().startswith("**you**")


def shown_by(run, *cells):
    with capture_output() as captured:
        run(*cells)
    kinds = "text/html", "text/markdown"
    return [out.data[kind] for out in captured.outputs for kind in kinds if kind in out.data]


@pytest.mark.parametrize("magic", ["%%time", "\n%%capture --no-display", "%%prun -q"])
def test_an_answer_under_a_magic_reaches_the_later_lesson(run, magic):
    helper = f"{HELPER}\nold, rows = rows, None\n%time rows = old"
    run(WRONG, helper, f"{magic}\n{ANSWER}")
    assert "my_steps" in author() and author().startswith("**you**")
    save(helper, f"{magic}\n{ANSWER}")
    assert "ipynb" in author() and author().startswith("**you**")


@pytest.mark.parametrize("after", ["", "\nprint(1)", ";", "\n1 + 1"])
def test_a_verdict_is_shown_once_whatever_follows_the_check(run, after):
    (shown,) = shown_by(run, HELPER, ANSWER + after)
    assert "Right" in shown
    assert not shown_by(run, "solved = check(visible_disc).state == 'right'")


def test_an_error_names_the_students_line_even_in_a_helper(run):
    verdict = run(HELPER.replace("shape[:2]", "shape[9]"), ANSWER)
    assert "at `return np.indices(shape[9])`: IndexError" in verdict.message


LOOP = "    while shape[0] > {}: y = y + 0\n    below,"
STUBBORN = "    while True:\n        try: np.ones(9)\n        except Exception: pass\n    below,"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(patience, "SECONDS", 0.2)


def test_an_endless_loop_gets_a_verdict_with_its_line_and_input(run, impatient):
    endless = ANSWER.replace("    below,", LOOP.format(0))
    run(HELPER, "from iristeach.course.assembly import assemble, try_out")
    for cell in endless, "try_out(check, visible_disc, 'synthetic')", "mine = assemble('li2010')":
        verdict = shown_by(run, cell)[0]
        assert "still running at `while shape[0] &gt; 0: y = y + 0`" in verdict
        assert "limbus: Circle(" in verdict
    assert "running at " in shown_by(run, f"%%time\n{endless}")[0]
    assert "still running" in run(ANSWER.replace("    below,", STUBBORN)).message
    save(HELPER, "n = 1\nwhile n: n = 1", ANSWER.replace("rows(shape)", "rows(n * shape)"))
    assert "fails its check" in author()


def test_a_loop_that_is_endless_only_on_a_whole_eye_is_stopped_too(run, impatient):
    assert run(HELPER, ANSWER.replace("    below,", LOOP.format(200))).state == "right"
    run("from iristeach.course.assembly import try_out")
    notes = shown_by(run, "try_out(check, visible_disc, 'synthetic')")[0]
    assert "synthetic: your step stopped" in notes and "while shape[0] > 200" in notes
    with pytest.raises(patience.EndlessError, match=r"No score for yours, on .* at `while"):
        assembly.assemble("li2010").score(2)


def test_a_verdict_reaches_the_start_page_only_in_a_students_folder(run):
    run(HELPER, WRONG)
    assert not Path(".progress").exists()
    Path(plans.START).touch()
    run(ANSWER)
    assert Path(".progress/visible_disc").read_bytes() == b"right"


def test_nbgraders_validate_button_fails_a_blank_exercise_and_passes_a_solved_one(tmp_path):
    validator = pytest.importorskip("nbgrader.validator").Validator()
    copy = student_copy(lessons()[0])
    blank = next(cell for cell in copy["cells"] if "check(visible_disc)" in cell["source"])
    solved = blank | {"id": "solved", "source": f"{HELPER}\n{ANSWER}"}
    solved["metadata"] = {"nbgrader": blank["metadata"]["nbgrader"] | {"grade_id": "solved"}}
    setup = new_code_cell("from iristeach.course.checks.lesson01 import check")
    (tmp_path / "lesson.ipynb").write_bytes(encoded(copy | {"cells": [setup, blank, solved]}))
    (failed,) = validator.validate(str(tmp_path / "lesson.ipynb"))["failed"]
    assert "Write the body of visible_disc" in failed["raw_error"]


def test_an_answer_that_cannot_stand_alone_says_so(run):
    verdict = run(HELPER.replace("rows", "f"), "globals()['rows'] = f", ANSWER)
    assert verdict.state == "right" and "cannot use it" in verdict.message


def test_nothing_is_kept_by_a_kernel_that_has_no_history(run):
    InteractiveShell.instance().run_cell(f"{HELPER}\n{ANSWER}", store_history=False)  # as nbval
    assert not Path("my_steps").exists()


def test_a_worked_solution_is_never_written_but_is_found(run, monkeypatch):
    assert run(HELPER, ANSWER.replace(":\n", ":\n    ### BEGIN SOLUTION\n", 1)).state == "right"
    assert not Path("my_steps").exists()
    monkeypatch.chdir(lessons()[0].parent)
    assert author().startswith("**the worked solution**")


def test_an_assembly_is_scored_against_the_published_method(run):
    run(HELPER, ANSWER)
    mine = assembly.assemble("li2010")
    scores = mine.score(2, broken=mine.method.replace(pupil=lambda *given: 1 / 0))
    assert (scores.iou["yours"] == scores.iou["li2010"]).all() and scores.iou["yours"].any()
    assert not scores.iou["broken"].any() and "ZeroDivisionError" in scores._repr_markdown_()


def test_a_step_that_stops_on_a_real_eye_is_reported(monkeypatch):
    def visible_disc(shape, *curves):
        return lesson01.lids.disc(shape, *curves) if shape[0] < 100 else None

    shown = []
    monkeypatch.setattr(assembly, "display", shown.append)
    assembly.try_out(lesson01.check, visible_disc, "synthetic")
    assert "your step stopped" in shown[0].data and "returned None" in shown[0].data
