import csv
import gzip
import json
import os
import re
import subprocess
import sys
import zipfile

import nbformat
import pytest
from classroom import RELEASES, zipped
from classroom import stored as stored
from nbformat.v4 import new_code_cell

from iristeach import InputError
from iristeach.tools.cli import main
from iristeach_lecturer import handins
from iristeach_lecturer.assignments import assignment, write_assignments
from iristeach_lecturer.marking import Pile, find_students, mark
from iristeach_lecturer.notebooks import grade_id, is_answer, is_test, read_notebook
from iristeach_lecturer.restoring import own_code, restored

NAME, SEED = "1_measures", 7
SOURCE = assignment(NAME, SEED)


def handed_out(source=SOURCE):
    notebook = nbformat.from_dict(source)
    for cell in notebook.cells:
        hidden = r"\s*### BEGIN HIDDEN.*### END HIDDEN TESTS"
        cell.source = re.sub(hidden, "", cell.source, flags=re.S)
        stub = "# YOUR CODE HERE\n    raise NotImplementedError()"
        cell.source = re.sub("### BEGIN SOL.*### END SOLUTION", stub, cell.source, flags=re.S)
    return notebook


def solved(source=SOURCE, released=None):
    notebook = released or handed_out(source)
    for ours, theirs in zip(source.cells, notebook.cells, strict=True):
        if is_answer(ours):
            theirs.source = ours.source.replace("###", "#")
    return notebook


def cell(notebook, name):
    return next(cell for cell in notebook.cells if grade_id(cell) == name)


def without(notebook, task):
    notebook.cells = [cell for cell in notebook.cells if not grade_id(cell).endswith(task)]
    return notebook


def save(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), "utf-8")


def table(out):
    with (out / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.fixture
def course(tmp_path):
    """A course with a first cell that draws nothing, so that each student takes little time."""
    write_assignments(tmp_path / "course", SEED)
    source = nbformat.from_dict(SOURCE)
    seed = re.search(r"\d{5,}", cell(source, "given_setup").source)[0]
    cell(source, "given_setup").source = f"import numpy as np\nfrom scipy import ndimage\n{seed}"
    save(source, tmp_path / f"course/source/{NAME}/{NAME}.ipynb")
    return tmp_path / "course", source


def points(notebook):
    """Run what `restored` makes of a notebook in this process, and count as nbgrader does."""
    names, total = {}, 0
    for part in restored(notebook, SOURCE).cells:
        if part.cell_type != "code" or grade_id(part) == "given_finale":
            continue
        try:
            exec(part.source.split("eye = random_eye")[0], names)
            total += part.metadata.nbgrader.points if is_test(part) else 0
        except Exception:
            continue
    return total


def test_deleted_cells_cost_only_their_own_task():
    assert points(solved()) == 20
    assert points(handed_out()) == 0
    assert points(without(solved(), "cheapest_threshold")) == 15
    assert points(without(without(solved(), "test_outline"), "setup")) == 20


def test_answers_count_wherever_and_however_they_are_written():
    bare, moved, raw, copied, borrowed = (solved() for _ in range(5))
    for part in bare.cells:
        part.metadata = {}
    answer = new_code_cell(cell(moved, "answer_p_value").source)
    cell(moved, "answer_p_value").source = cell(handed_out(), "answer_p_value").source
    above, below = nbformat.from_dict(moved), moved
    above.cells.insert(2, answer), below.cells.append(answer)
    cell(raw, "answer_outline").cell_type = "raw"
    copied.cells += [cell(handed_out(), "answer_outline"), cell(copied, "test_outline")]
    cell(borrowed, "given_setup").source = "from numpy import argmin\n"
    answer = cell(borrowed, "answer_cheapest_threshold")
    answer.source = answer.source.replace("np.argmin", "argmin")
    for notebook in bare, above, below, raw, copied, borrowed:
        assert points(notebook) == 20
        nbformat.validate(restored(notebook, SOURCE))


def test_a_test_that_was_edited_gives_nothing_away():
    notebook = handed_out()
    for part in filter(is_test, notebook.cells):
        part.source, part.metadata.nbgrader.points = "pass", 99
    assert points(notebook) == 0


def test_only_the_students_own_code_is_theirs_and_it_installs_nothing():
    notebook = handed_out()
    assert own_code(notebook, SOURCE) == ()
    notebook.cells.append(
        new_code_cell("%pip install a \\\n  c\nif True:\n    !python -m pip install b")
    )
    (code,) = own_code(notebook, SOURCE)
    assert "pip" not in code and compile(code, "cell", "exec")


def students_of(tmp_path, names, **options):
    """Hand in a solved notebook under each name, and return whose each is taken to be."""
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name in names:
            user = re.fullmatch(r"Task_1_(.+)_attempt_[-\d]+\.txt", name)
            other = f"Name: A Student ({user[1]})\r\nAssignment: Task_1" if user else "text"
            archive.writestr(name, json.dumps(solved()) if name.endswith(".ipynb") else other)
    with handins.opened(tmp_path / "export.zip") as files:
        export = find_students(files, Pile({NAME: SOURCE}), **options)
    return {owner.label: [str(file.name) for file in owner.files] for owner in export.owners}


AT = "attempt_2026-10-03-09-15-00"


@pytest.mark.parametrize(
    "layout",
    [
        {"eve": ["1_measures_eve.ipynb"], "Zoë Li": ["Zoë Li - 1_measures.ipynb"]},
        {"eve": ["eve/final.ipynb", "eve/notes.pdf"]},
        {"ann": ["class/submitted/ann/1_measures/a.ipynb"], "bo": ["class/submitted/bo/b.ipynb"]},
        {"1_measures": ["1_measures.ipynb"], "1_measures (1)": ["1_measures (1).ipynb"]},
        {"1_measures_li": ["1_measures_li.ipynb"], "li": ["li.ipynb"]},
        {"s1": ["s1/COMP_4500_2026_hw1.ipynb"], "s2": ["s2/COMP_4500_2026_hw1.ipynb"]},
        {"s1": ["s1/comp_4500_2026_hw1.ipynb"], "s2": ["s2/comp_4500_2026_hw1.ipynb"]},
        {". Ayu": [". Ayu/a.ipynb"], "bo": ["bo/a.ipynb"]},
        {
            "Eve Li (101)": ["x/Eve Li_101_assignsubmission_file/a.ipynb"],
            "Eve Li (102)": ["x/Eve Li_102_assignsubmission_file_1_measures.ipynb"],
            ". Ayu (7)": [
                "x/. Ayu_7_assignsubmission_file_/a.ipynb",
                "x/. Ayu_7_assignsubmission_onlinetext_/onlinetext.html",
            ],
        },
        {
            "lieve (4711)": ["lieve_LATE_4711_900001_a.ipynb", "lieve_LATE_4711_900002_a-1.pdf"],
            "hobo (12)": ["hobo_12_900003_comp_4500_2026_hw1.ipynb", "hobo_12_text.html"],
            "team_a (13)": ["team_a_late_13_link.html"],
        },
        {
            "anon_aB3xZ": ["anon_aB3xZ_901_a.ipynb", "anon_aB3xZ_902_notes.pdf"],
            "anon_Ab3xz": ["LATE_anon_Ab3xz_903_a.ipynb", "LATE_anon_Ab3xz_text.html"],
        },
        {"a_li": [f"Task 1_a_li_{AT}_a.ipynb"], "b_li": [f"Task 1_b_li_{AT}_a.ipynb"]},
        {
            "a_li": [f"Task_1_a_li_{AT}.txt", f"Task_1_a_li_{AT}_a.ipynb"],
            "li": [f"Task_1_li_{AT}.txt", f"Task_1_li_{AT}_x_y_{AT}_a.ipynb"],
        },
        {
            "Eve Li-Ho (512)": [
                "512-77 - Eve Li-Ho - Oct 3, 2026 915 AM/a.ipynb",
                "512-77 - Eve Li-Ho - Oct 4, 2026 115 PM - b.ipynb",
            ]
        },
    ],
)
def test_each_file_goes_to_its_student(layout, tmp_path):
    names = [name for its_names in layout.values() for name in its_names]
    assert students_of(tmp_path, [*names, "Grades.csv", "index.html"]) == layout


@pytest.mark.parametrize(
    ("names", "option", "students"),
    [
        (["mon/ann.ipynb", "mon/bo.ipynb", "tue/ann.ipynb"], "--depth 2", "bo mon/ann tue/ann"),
        (["mon/ann/a.ipynb", "mon/bo/a.ipynb", "tue/cy/a.ipynb"], "--depth 2", "ann bo cy"),
        (["ann/a.ipynb", "ann/old/a.ipynb", "bo.ipynb"], "--depth 1", "ann bo"),
        (["all/ann/a.ipynb", "all/bo/a.pdf"], "--depth 1", "ann bo"),
        (["ann/new/a.ipynb", "ann/text/a.pdf"], "--depth 0", "ann"),
        (["x/mon/ann/a.ipynb", "x/mon/bo/a.ipynb", "x/tue/cy/a.ipynb"], "--depth 2", "ann bo cy"),
        (["mon/ann/a.ipynb", "mon/bo/a.pdf", "tue/cy/a.ipynb"], "--depth 2", "ann bo cy"),
        (["h_1_7_a.ipynb", "h_1_8_b.ipynb", "h_01_9_c.ipynb"], "--platform canvas", "h (01) h (1)"),
        (["e_4_1_a.ipynb", "e_4_2_b.ipynb", "b_5_3_a.ipynb"], "--platform canvas", "b (5) e (4)"),
        (["c_45_26_a.ipynb", "c_45_26_b.ipynb"], "--platform none", "c_45_26_a c_45_26_b"),
        (["c_45_1_a.ipynb", "c_45_2_b.ipynb"], "--platform none", "c_45_1_a c_45_2_b"),
        (["a_26_1_x.ipynb", "b_26_2_x.ipynb"], "--platform none", "a_26_1_x b_26_2_x"),
        (["A_1_assignsubmission_file/a.ipynb", "bo.ipynb"], "--platform moodle", "A (1) bo"),
    ],
)
def test_an_unclear_export_is_refused_with_what_settles_it(names, option, students, tmp_path):
    with pytest.raises(InputError, match=option):
        students_of(tmp_path, names)
    name, value = option[2:].split()
    found = students_of(tmp_path, names, **{name: int(value) if name == "depth" else value})
    assert " ".join(found) == students


def test_a_student_beside_the_groups_is_not_taken_apart(tmp_path):
    names = "mon/ann/a.ipynb", "mon/bo/a.ipynb", "dee/work.ipynb", "dee/helpers.py"
    with pytest.raises(InputError, match="dee: holds only files"):
        students_of(tmp_path, names, depth=2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_is_read_as_windows_may_save_it(tmp_path, encoding):
    text = nbformat.writes(solved()).replace("\\n", "\\r\\n")
    (tmp_path / "a").write_text(text, encoding, newline="\r\n")
    notebook = read_notebook(tmp_path / "a")
    assert (points(notebook), len(own_code(notebook, SOURCE))) == (20, 4)
    (tmp_path / "a").write_text(text.replace('"code"', '"Code"'), "utf-8")
    with pytest.raises(InputError, match="damaged"):
        read_notebook(tmp_path / "a")


def test_zips_of_any_system_open_and_bad_ones_are_named(tmp_path, monkeypatch):
    (export := tmp_path / "export").mkdir()
    with zipfile.ZipFile(export / "a.zip", "w") as archive:
        for name in "win\\b.ipynb", "__MACOSX/._b", "../out", ".ipynb_checkpoints/b", "odd:?.py":
            archive.writestr(name, name)
        archive.writestr("nothing/", "")
    with zipfile.ZipFile(export / "b.zip", "w") as archive:
        archive.writestr("ZoXX.py", "")
    data = (export / "b.zip").read_bytes()
    (export / "b.zip").write_bytes(data.replace(b"XX", "ë".encode()))
    (export / "cut.zip").write_bytes(data[:40])
    with zipfile.ZipFile(export / "huge.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("zeros", bytes(2000))
    (export / "other.7z").touch()
    monkeypatch.setattr(handins, "MAX_BYTES", 1000)
    with handins.opened(export) as files:
        found = {str(file.name): file.problem[:16] for file in files}
    assert found == {
        "a.zip/odd:?.py": "",
        "a.zip/nothing": "is empty",
        "a.zip/win/b.ipynb": "",
        "b.zip/Zoë.py": "",
        "cut.zip": "is a damaged zip",
        "huge.zip": "unpacks to more ",
        "other.7z": "is not a zip, so",
    }


def test_a_class_is_marked_and_no_doubt_becomes_a_zero(course, tmp_path, capsys):
    (folder, source), box, out = course, tmp_path / "box", tmp_path / "out"
    warns, dies = solved(source), solved(source)
    answer = cell(warns, "answer_outline")
    answer.source = answer.source.replace("    around", "    np.log(0)  # <b>\n    around", 1)
    dies.cells.insert(0, new_code_cell("import os; os._exit(1)"))
    save(warns, box / "=eve/any name.txt")
    save(handed_out(source), box / f"=eve/{NAME}.ipynb")
    save(without(solved(source), "cheapest_threshold"), box / f"{NAME}_part.ipynb")
    save(handed_out(source), box / "blank.ipynb")
    save(dies, box / "dies.ipynb")
    save(solved(assignment(NAME, SEED + 1)), box / "last year.ipynb")
    save(solved(assignment("3_pixels", SEED)), box / "other.ipynb")
    (box / "cut.ipynb").write_text(json.dumps(warns)[:900], "utf-8")
    (box / "print.pdf").write_bytes(b"%PDF-1.4\xff"), (box / "late").mkdir()
    export = zipped(box, tmp_path / "export.zip")
    listed = "Name;Group\n=Eve;1\npart;1\nblank;1\nAbsent, Zoë;2\n"
    (tmp_path / "class.csv").write_text(listed, "utf-8-sig")
    options = "--only", NAME, "--class-list", tmp_path / "class.csv", "--column", "name"
    assert main(["mark", *map(str, (folder, export, "--out", out, *options))]) == 1

    rows, (printed, errors) = table(out), capsys.readouterr()
    assert printed.startswith("Found 9, ") and "but not found: Absent, Zoë" in printed
    assert "class list" in rows["dies"]["remark"] and not rows["part"]["remark"]
    causes = {
        "dies": "kernel died",
        "Absent, Zoë": "nothing was handed in",
        "last year": "another course",
        "other": "is 3_pixels",
        "cut": "cut short",
        "print": "not a notebook",
        "late": "is empty",
    }
    marks = {"'=eve": "20", "part": "15", "blank": "0"} | dict.fromkeys(causes, "")
    assert {student: row["mark"] for student, row in rows.items()} == marks
    for student, cause in causes.items():
        assert cause in rows[student]["remark"] and cause in errors
        assert cause in (out / rows[student]["feedback"]).read_text("utf-8")
    page = (out / rows["'=eve"]["feedback"]).read_text("utf-8")
    assert "20 of 20" in page and "# &lt;b&gt;" in page and "patchy" not in page
    assert sorted(path.name for path in folder.iterdir()) == ["nbgrader_config.py", "source"]


def test_right_work_keeps_its_points_and_each_lost_one_has_its_line(course, tmp_path, monkeypatch):
    (folder, source), box, out = course, tmp_path / "box", tmp_path / "out"
    right, wrong = solved(source), solved(source)

    def edit(notebook, task, top, old="", new=""):
        answer = cell(notebook, f"answer_{task}")
        assert old in answer.source
        answer.source = top + answer.source.replace(old, new)

    logs = "import logging, os\nlogging.basicConfig(level=0)\n"
    edit(
        right, "outline", logs, "    around", "    logging.info('x'); os.write(2, b'x')\n    around"
    )
    edit(right, "boundary_score", "%matplotlib widget\nimport not_here\n%load_ext nor_this\n")
    edit(right, "cheapest_threshold", "from helpers import best\n", "np.argmin", "best")
    reads = (
        "import gzip, zipfile\ntiny = float(open('tiny.txt').read())"
        " * int(gzip.open('a.gz').read()) * int(zipfile.ZipFile('a.zip').read('one'))\n"
    )
    edit(right, "p_value", reads, "1e-12", "tiny")
    save(right, box / f"T_ann_{AT}_a.ipynb")
    save(handed_out(source), box / "T_ann_attempt_2026-10-02-23-00-00_a.ipynb")
    (box / f"T_ann_{AT}_helpers.py").write_text("from numpy import argmin as best", "utf-8")
    (box / f"T_ann_{AT}_tiny.txt").write_text("1e-12", "utf-8")
    (box / f"T_ann_{AT}_a.gz").write_bytes(gzip.compress(b"1"))
    with zipfile.ZipFile(box / f"T_ann_{AT}_a.zip", "w") as archive:
        archive.writestr("one", "1")
    edit(wrong, "cheapest_threshold", "\n\nfrom nunpy import argmin\n", "np.argmin", "argmin")
    edit(wrong, "p_value", "", "np.mean((first", "np.sum((first")
    wrong.cells.append(new_code_cell("x = 1\ny = (2"))
    save(wrong, box / f"T_bo_{AT}_a.ipynb")
    monkeypatch.setenv("PATH", "")  # as when the environment is not activated
    ann, bo = mark(folder, box, out).rows

    assert ann.run.points == 20 and "is an earlier attempt" in ann.remark
    assert [fault.code for fault in ann.run.faults] == ["import not_here", "%load_ext nor_this"]
    assert bo.run.points == 10 and "'nunpy', at line 1 of your answer to cheapest" in bo.remark
    threshold, p_value = (test.fault for test in bo.run.tests[-2:])
    assert threshold.place == "line 7 of your answer to cheapest_threshold"
    assert threshold.code.startswith("return int(argmin(")
    assert "hidden tests of p_value" in p_value.place and not p_value.code
    assert bo.run.faults[-1][2:] == ("line 2 of your cell that begins 'x = 1'", "y = (2")
    page = (out / table(out)["bo"]["feedback"]).read_text("utf-8")
    assert all(fault.place in page for fault in (threshold, p_value, bo.run.faults[0]))


def test_a_timestamp_can_be_read_and_is_not_taken_for_work(course, tmp_path):
    (folder, source), box = course, tmp_path / "submitted"
    right = solved(source)
    answer = cell(right, "answer_p_value")
    assert "1e-12" in answer.source
    answer.source = answer.source.replace("1e-12", "1e-12 * bool(open('timestamp.txt').read())")
    for student, notebook in ("ann", right), ("bo", handed_out(source)):
        save(notebook, box / student / NAME / "a.ipynb")
        (box / student / NAME / "timestamp.txt").write_text("2026-10-03 09:15:00 UTC", "utf-8")
    (box / "timestamp.txt").write_text("2026-10-03 09:15:00 UTC", "utf-8")
    ann, bo = mark(folder, box, tmp_path / "out").rows
    assert (ann.run.points, ann.run.faults, ann.remark) == (20, [], "")
    assert (bo.run.points, bo.remark) == (0, "the notebook is as it was handed out")


def test_a_cell_that_never_ends_is_stopped(course, tmp_path):
    folder, source = course
    with (folder / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write("c.Execute.timeout_func = lambda cell: 1 if 'def _' in cell.source and ")
        config.write("'forever' in cell.source else 60\n")
    notebook = solved(source)
    notebook.cells.insert(2, new_code_cell("def _(): ...\nwhile 'forever':\n    _()"))
    save(notebook, tmp_path / "box/eve.ipynb")
    (row,) = mark(folder, tmp_path / "box", tmp_path / "out").rows
    assert (row.run.points, row.run.faults[0].kind) == (20, "Timeout")


def test_a_replaced_notebook_is_marked_anew_and_a_choice_is_not_guessed(course, tmp_path):
    (folder, source), box, out = course, tmp_path / "box", tmp_path / "out"
    save(solved(source), box / "eve/a.ipynb")
    save(without(solved(source), "p_value"), box / "eve/b.ipynb")
    (box / "zoe").mkdir()
    row = mark(folder, box, out, depth=1).rows[0]
    assert not row.run and "a.ipynb earns 20, eve/b.ipynb earns 15" in row.remark
    (box / "eve/b.ipynb").replace(box / "eve/a.ipynb")
    mark(folder, box, out)
    assert table(out)["eve"]["mark"] == "15"
    assert "15 of 20" in (out / table(out)["eve"]["feedback"]).read_text("utf-8")
    assert not list(out.rglob("*-1.*"))

    page = out / table(out)["eve"]["feedback"]
    page.write_bytes(b"Well done")
    save(solved(source), tmp_path / "late/zoe/a.ipynb")
    save(handed_out(source), tmp_path / f"late/zoe/{NAME}.ipynb")
    (tmp_path / "late/eve").mkdir()
    printed = str(mark(folder, tmp_path / "late", out))
    assert f"zoe/{NAME}.ipynb" in table(out)["zoe"]["remark"]
    assert "marks-earlier-1.csv" in printed
    assert f"eve,{NAME},15" in (out / "marks-earlier-1.csv").read_text("utf-8")
    assert page.with_stem(f"{page.stem}-edited-1").read_bytes() == b"Well done"
    (out / "marks.csv").write_bytes(b"zoe,by hand,12")
    with pytest.raises(InputError, match="has been edited"):
        mark(folder, box, out)


def test_the_lecturers_own_slips_stop_the_marking(course, tmp_path):
    (folder, source), box, out = course, tmp_path / "box", tmp_path / "out"
    save(solved(source), box / "eve.ipynb")
    cell(source, "test_p_value").source += "\n    assert False, 'a slip'"
    save(source, folder / f"source/{NAME}/{NAME}.ipynb")
    (tmp_path / "empty").mkdir()
    for arguments, cause in [
        ((box, box, out), "not a course"),
        ((folder, tmp_path / "nowhere", out), "no such folder"),
        ((folder, tmp_path / "empty", out), "no submissions"),
        ((folder, box, box / "out"), "lies within"),
        ((folder, box, out, ["4_more"]), "choose from 1_measures"),
        ((folder, box, out), "solution fails test_p_value.*a slip"),
    ]:
        with pytest.raises(InputError, match=cause):
            mark(*arguments)
    cell(source, "given_setup").source += "\nimport gone"
    save(source, folder / f"source/{NAME}/{NAME}.ipynb")
    with pytest.raises(InputError, match=r"given_setup failed.*gone"):
        mark(folder, box, out)
    assert not (out / "marks.csv").exists()


@pytest.mark.parametrize("release", RELEASES)
def test_a_course_of_each_release_is_marked_rightly_as_it_is(release, stored, tmp_path):
    source, released = (
        read_notebook(stored / f"{release}/course/{part}/{NAME}/{NAME}.ipynb")
        for part in ("source", "release")
    )
    notebook = solved(source, released)
    answer = cell(notebook, "answer_boundary_score")
    helper = "from iristeach.geometry import Circle\nnear = ndimage.distance_transform_edt\n"
    helper = helper if release == "0.1.0" else helper.replace(".geometry", ".core.geometry")
    answer.source = helper + answer.source.replace("ndimage.distance_transform_edt", "near")
    save(notebook, tmp_path / "box/eve.ipynb")
    (row,) = mark(stored / release / "course", tmp_path / "box", tmp_path / "out").rows
    assert (row.run.points, row.remark, len(row.code)) == (20, "", 4)


def test_nbgraders_own_commands_serve_too(course, stored, tmp_path):
    def run(*arguments):
        environment = os.environ | {"JUPYTER_CONFIG_DIR": str(tmp_path / "jupyter")}
        command = sys.executable, "-m", "nbgrader", *arguments
        subprocess.run(command, cwd=folder, env=environment, check=True)

    folder, source = course
    # The name that release 0.2.0 gave the preprocessor must go on working.
    old = (stored / "0.2.0/course/nbgrader_config.py").read_text("utf-8")
    config = (folder / "nbgrader_config.py").read_text("utf-8")
    name = re.search(r"iristeach[\w.]+for_nbgrader", old)[0]
    config = config.replace("iristeach_lecturer.restoring.for_nbgrader", name)
    (folder / "nbgrader_config.py").write_text(config, "utf-8")
    run("generate_assignment", "*")
    for path in folder.glob("release/*/*"):
        assert not re.search("SOLUTION|HIDDEN", path.read_text("utf-8"))
    released = read_notebook(folder / f"release/{NAME}/{NAME}.ipynb")
    assert own_code(released, source) == ()
    notebook = without(solved(source, released), "cheapest_threshold")
    logs = "import logging\nlogging.basicConfig()\n_p = p_value\n"
    logs += "p_value = lambda *given: logging.warning('x') or _p(*given)"
    cell(notebook, "answer_p_value").source += "\n" + logs
    save(notebook, folder / f"submitted/eve/{NAME}/{NAME}.ipynb")
    run("autograde", NAME)
    run("export")
    assert re.search(rf"{NAME},.*,15.0,20.0", (folder / "grades.csv").read_text("utf-8"))
