import csv
import os
import re
import subprocess
import sys

import nbformat
import pytest

from iristeach import InputError
from iristeach.teaching.assignments import ASSIGNMENTS, assignment, write_assignments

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


def only(cells, prefix):
    return {name: source for name, source in cells.items() if name.startswith(prefix)}


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_solutions_pass_with_their_own_seed_only(name, run):
    ours, theirs, names = code(assignment(name, 1)), code(assignment(name, 2)), {}
    assert not run(only(ours, ("given_setup", "answer", "test")), names)
    assert run(only(theirs, "answer") | only(ours, "test"), names)
    assert ours["given_setup"] != theirs["given_setup"]


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_hidden_tests_catch_what_visible_ones_miss(name, run):
    cells, names = code(assignment(name, 3)), {}
    assert not run(only(cells, ("given_setup", "answer", "test")), names)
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


def test_round_trip_through_nbgrader(tmp_path):
    pytest.importorskip("nbgrader", reason='needs the extra "grading"')

    def nbgrader(*arguments):
        environment = os.environ | {"JUPYTER_CONFIG_DIR": str(tmp_path / "jupyter")}
        command = sys.executable, "-m", "nbgrader", *arguments
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    write_assignments(tmp_path, 7)
    nbgrader("generate_assignment", "*")
    for name in ASSIGNMENTS:
        released = tmp_path / "release" / name / f"{name}.ipynb"
        assert not re.search("SOLUTION|HIDDEN", released.read_text("utf-8"))
        solutions = only(code(assignment(name, 7)), "answer")
        students = {"full": solutions, "blank": {}}
        if part := only(solutions, ("answer_outline", "answer_p_value")):
            students["part"] = part | {"answer_cheapest_threshold": "cheapest_threshold = max"}
        for student, answers in students.items():
            notebook = nbformat.read(released, 4)
            for cell in notebook.cells:
                grade_id = cell.metadata.get("nbgrader", {}).get("grade_id")
                cell.source = answers.get(grade_id, cell.source)
            (folder := tmp_path / "submitted" / student / name).mkdir(parents=True)
            nbformat.write(notebook, folder / released.name)
    nbgrader("autograde", "*")
    nbgrader("export")

    rows = list(csv.DictReader((tmp_path / "grades.csv").read_text("utf-8").splitlines()))
    marks = {(row["student_id"], row["assignment"]): float(row["score"]) for row in rows}
    assert {float(row["max_score"]) for row in rows} == {20}
    assert [marks["full", name] for name in ASSIGNMENTS] == [20, 20, 20]
    assert [marks["blank", name] for name in ASSIGNMENTS] == [0, 0, 0]
    assert marks["part", "1_measures"] == 3 + 5
    for path in tmp_path.glob("autograded/full/*/*.ipynb"):
        outputs = [out for cell in nbformat.read(path, 4).cells for out in cell.get("outputs", [])]
        assert "error" not in {out.output_type for out in outputs}
