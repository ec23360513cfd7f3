import re
import shutil
from importlib.util import find_spec
from itertools import product

import nbformat
import numpy as np
import pytest
from classroom import RELEASES
from classroom import stored as stored
from scipy import ndimage

from iristeach import InputError
from iristeach.tools.cli import main
from iristeach_lecturer.assignments import ASSIGNMENTS, assignment, write_assignments
from iristeach_lecturer.notebooks import read_notebook
from iristeach_lecturer.upgrade import MOVED, upgrade_course, upgraded

HIDDEN = re.compile(r"### BEGIN HIDDEN TESTS.*", re.S)

# Slips that the visible tests let through, each as a change to a solution.
SLIPS = [
    ("1_measures", "outline", "(mask, around)", "(mask, around, border_value=1)"),
    ("1_measures", "boundary_score", "2 * precision * recall / (precision + recall)", "recall"),
    ("1_measures", "cheapest_threshold", "* missed", "* 2 * missed"),
    ("1_measures", "p_value", "np.mean((first", "np.sum((first"),
    ("2_outlines", "edge_strength", "y + np.outer", "y - np.outer"),
    ("2_outlines", "edge_strength", "grey.astype(float)", "grey"),
    ("2_outlines", "best_path", "np.abs(rows[:, None] - rows)", "(rows[:, None] != rows)"),
    ("2_outlines", "best_loop", "for start in rows", "for start in [strength[:, 0].argmax()]"),
    ("2_outlines", "bridged", "np.cos(phases), np.sin(phases)", "np.cos(phases)"),
    ("3_pixels", "features", "np.median(", "np.mean("),
    ("3_pixels", "fit", "bias=True)", "bias=True) * np.eye(samples.shape[1])"),
    ("3_pixels", "label_costs", " - np.log(share)", ""),
    ("3_pixels", "settle", "not np.array_equal(labels, before)", "before is None"),
    ("4_recognition", "encode", " if step != 0", ""),
    ("4_recognition", "encode", "mask=~whole[:, near]", "mask=False"),
    ("4_recognition", "encode", "count(axis=2) >=", "count(axis=2) >"),
    ("4_recognition", "encode", "valid & (lead > 0)", "lead > 0"),
    ("4_recognition", "encode", "(np.abs(lead) >=", "(np.abs(lead) >"),
    ("4_recognition", "distance", "first[1] & valid", "first[1] & second[1]"),
    ("4_recognition", "distance", " + 1):", "):"),
    ("4_recognition", "distance", "shared.sum() >=", "shared.sum() >"),
    ("4_recognition", "error_curves", "<= thresholds", "< thresholds"),
    (
        "4_recognition",
        "error_curves",
        "1 - matches[",
        "(distances[first, second] > thresholds[:, None])[",
    ),
    ("4_recognition", "door_threshold", "1 - (1 - fmr) **", "fmr *"),
]


def code(notebook):
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return {cell.metadata.nbgrader.grade_id: cell.source for cell in cells}


@pytest.fixture
def run(monkeypatch):
    """Run an assignment's cells in this process, and return the names of the tests that fail."""
    import matplotlib.pyplot as plt

    monkeypatch.setitem(plt.rcParams, "backend", "agg")

    def run(cells, names):
        failed = []
        for name, source in cells.items():
            try:
                exec(source, names)
            except AssertionError:
                failed.append(name)
        return failed

    yield run
    plt.close("all")


def imports():
    return {"np": np, "ndimage": ndimage}


def only(cells, prefix):
    return {name: source for name, source in cells.items() if name.startswith(prefix)}


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_solutions_pass_with_their_own_seed_only(name, run):
    ours, theirs, names = code(assignment(name, 1)), code(assignment(name, 2)), imports()
    assert not run(only(ours, ("answer", "test")), names)
    assert run(only(theirs, "answer") | only(ours, "test"), names)
    assert ours["given_setup"] != theirs["given_setup"]


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_hidden_tests_catch_what_visible_ones_miss(name, run):
    cells, names = code(assignment(name, 3)), imports()
    assert not run(only(cells, ("answer", "test")), names)
    for _, task, right, wrong in (slip for slip in SLIPS if slip[0] == name):
        assert right in cells[f"answer_{task}"]
        run(only(cells, "answer"), names)
        exec(cells[f"answer_{task}"].replace(right, wrong), names)
        tests = only(cells, f"test_{task}")
        assert not run({test: HIDDEN.sub("", text) for test, text in tests.items()}, names), wrong
        assert run(tests, names), wrong


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_headings_give_the_points_of_their_tests(name):
    left = []
    for cell in assignment(name, 0).cells:
        left += map(int, re.findall(r"^## .*\((\d+) points\)", cell.source, re.M))
        if points := cell.metadata.get("nbgrader", {}).get("points"):
            left[-1] -= points
    assert left == [0] * 4


def test_a_lecturers_files_are_never_overwritten(tmp_path):
    write_assignments(tmp_path, 5)
    write_assignments(tmp_path, 5)  # the same seed gives the same files
    edited = tmp_path / "source/3_pixels/3_pixels.ipynb"
    edited.write_bytes(b"mine")
    (tmp_path / "nbgrader_config.py").unlink()
    with pytest.raises(InputError, match=r"3_pixels\.ipynb: already exists"):
        write_assignments(tmp_path, 5)
    assert edited.read_bytes() == b"mine"
    assert not (tmp_path / "nbgrader_config.py").exists()


@pytest.mark.parametrize(
    ("name", "release"), [*product(ASSIGNMENTS, ["today"]), *product(ASSIGNMENTS[:3], ["0.1.0"])]
)
def test_tests_and_students_keep_to_their_own_names(name, release, run, stored, capsys):
    notebook = assignment(name, 4)
    if release == "0.1.0":
        notebook = upgraded(read_notebook(stored / f"0.1.0/course/source/{name}/{name}.ipynb"))
    cells, names = code(notebook), imports()
    run(only(cells, "answer"), names)
    tests, answers = only(cells, "test"), "".join(only(cells, "answer").values())
    # The student takes each word that the tests use and the answers do not, "near" and "set" too.
    words = set(re.findall(r"\b[a-z]\w*", "".join(tests.values()))) - set(
        re.findall(r"\w+", answers)
    )
    names |= dict.fromkeys(words, "the student's")
    before = dict(names)
    assert not run(tests, names)
    assert all(names[word] is value for word, value in before.items())
    assert names.keys() - before.keys() == {"_run_tests", "_tests"}
    assert capsys.readouterr().out.count("passed") == len(tests)


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_no_test_depends_on_the_renderer_and_the_last_cell_runs(name, run):
    cells, names = code(assignment(name, 5)), imports()
    assert not run(only(cells, ("answer", "test")), names)
    run(only(cells, "given_setup"), names)
    before = dict(names)
    assert not run(only(cells, "given_finale"), names)
    assert all(names[word] is value for word, value in before.items())


def test_the_boundary_score_passes_with_every_choice_of_its_numbers(run):
    notebooks = [code(assignment("1_measures", seed)) for seed in range(60)]
    kinds = {cells["answer_outline"] + cells["answer_boundary_score"]: cells for cells in notebooks}
    assert len(kinds) == 8
    for cells in kinds.values():
        assert not run(only(cells, ("answer", "test_boundary")), imports())


def test_the_seed_is_secret_unless_it_is_given(tmp_path):
    seeds = []
    for folder in tmp_path / "a", tmp_path / "b":
        assert main(["assignments", str(folder)]) == 0
        seeds += re.findall(r"--seed (\d+)", (folder / "nbgrader_config.py").read_text("utf-8"))
        text = (folder / "source/1_measures/1_measures.ipynb").read_text("utf-8")
        assert seeds[-1] not in text
        assert "60 seconds" in text and "`1_measures.ipynb`" in text
    assert seeds[0] != seeds[1] and min(map(int, seeds)) > 2**80
    assert main(["assignments", str(tmp_path / "a"), "--seed", seeds[0]]) == 0


def test_a_course_of_0_1_0_is_upgraded_once_and_its_files_are_kept(stored, tmp_path):
    course = shutil.copytree(stored / "0.1.0/course", tmp_path / "course")
    assert main(["assignments", str(course), "--upgrade"]) == 0
    assert upgrade_course(course) == []
    for old in (
        stored / "0.1.0/course/nbgrader_config.py",
        *stored.glob("0.1.0/course/source/*/*"),
    ):
        inside = old.relative_to(stored / "0.1.0/course")
        assert (course / "before-upgrade" / inside).read_bytes() == old.read_bytes()
        assert (course / inside).read_bytes() != old.read_bytes()
    assert len(list(course.glob("source/*/*"))) == 3


@pytest.mark.parametrize("release", RELEASES)
def test_the_fourth_assignment_is_added_to_an_old_course(stored, release, tmp_path):
    course = shutil.copytree(stored / release / "course", tmp_path / "course")
    before = {path: path.read_bytes() for path in course.rglob("*.*")}
    add = ["assignments", str(course), "--add", "4_recognition"]
    assert main(add) == 0
    (added,) = set(course.rglob("*.*")) - before.keys()
    assert code(read_notebook(added)) == code(assignment("4_recognition", 7))
    assert all(path.read_bytes() == data for path, data in before.items())
    added.write_bytes(b"edited")
    assert main(add) == 2 and added.read_bytes() == b"edited"


def test_a_students_notebook_of_0_1_0_is_upgraded_with_its_answers(stored, tmp_path, run):
    notebook = read_notebook(stored / "0.1.0/course/release/3_pixels/3_pixels.ipynb")
    mine = "from iristeach import metrics\nimport iristeach.images\nanswer = 'Zoë'"
    notebook.cells.insert(2, nbformat.v4.new_code_cell(mine))
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    assert main(["assignments", str(tmp_path / "mine.ipynb"), "--upgrade"]) == 0
    names = {}
    exec(read_notebook(tmp_path / "mine-upgraded.ipynb").cells[2].source, names)
    assert names["answer"] == "Zoë"
    assert read_notebook(tmp_path / "mine.ipynb") == notebook
    assert main(["assignments", str(tmp_path / "mine.ipynb"), "--upgrade"]) == 2


def test_each_moved_module_is_where_the_upgrade_says():
    for package, modules in MOVED.items():
        assert all(find_spec(f"iristeach.{package}.{module}") for module in modules.split())
