"""A user's own method goes wherever a name goes, and `resume` notices when it changes."""

import os
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest

import iristeach
from iristeach import InputError, compare, evaluate, segment_files
from iristeach.core.files import write_whole
from iristeach.core.images import encode_png, read_image
from iristeach.data import synthetic
from iristeach.data.masks import encode_mask
from iristeach.methods import METHODS, scripts
from iristeach.tools.cli import main
from iristeach.tools.fingerprint import fingerprint

EYES = list(synthetic.eyes("dev", 2))
SOURCE = """
import functools
import numpy as np
LEVEL, NAMES, UNUSED = 60, {"red", "green", "blue"}, 1
class Rule:
    weight = np.float32([1, 0, 0])
    def __call__(self, image):
        return image @ self.weight
@functools.cache
def margin():
    return 0
def below(grey, more=0):
    return [grey < LEVEL + more + margin() for name in NAMES][0]
def dark(image):
    return below(Rule()(image))
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, eye in enumerate(EYES):
        write_whole(f"set/images/{number}/L/01.png", encode_png(eye.image))
        write_whole(f"set/masks/{number}/L/01.png", encode_mask(eye.iris))


def in_a_cell(source):
    names = {"__name__": "__main__"}
    exec(compile(source, "<cell>", "exec"), names)
    return names["dark"]


def rewritten(*arguments, **options):
    masks = segment_files("set/images", "out", *arguments, resume=True, **options).masks.values()
    fresh = [path for path in masks if path.stat().st_mtime]
    for path in masks:
        os.utime(path, (0, 0))
    return len(fresh)


def test_lambdas_closures_cells_and_replaced_steps_reach_the_workers(folder):
    level, cnn = 60, iristeach.method("cnn")
    methods = {
        "closure": lambda image: image[..., 0] < level,
        "cell": in_a_cell(SOURCE),
        "replaced": cnn.replace(lids=lambda *a, **k: cnn.steps["lids"](*a, **k)),
        "cnn": "cnn",
    }
    scores = compare("set", methods, jobs=2).scores
    assert scores == compare("set", methods).scores
    assert scores["closure"] == scores["cell"] != scores["replaced"] == scores["cnn"]
    assert evaluate("set", method=methods["cell"], jobs=2).scores == scores["cell"]
    segment_files("set/images", "out", methods["closure"], jobs=2)
    assert np.array_equal(read_image("out/1/L/01.png")[..., 0] == 0, EYES[1].image[..., 0] < level)


def test_a_file_that_holds_what_no_pickle_can_is_run_by_each_worker(folder):
    code = "import cv2\nclahe = cv2.createCLAHE()\ndark = lambda rgb: clahe.apply(rgb[..., 0]) < 60"
    write_whole("even.py", code.encode())
    one, two = (evaluate("set", method="even.py:dark", jobs=jobs).scores for jobs in (1, 2))
    assert one == two


def test_a_file_and_its_neighbour_on_the_command_line(folder):
    def shell(*arguments):
        command = [sys.executable, "-Bm", "iristeach", "segment", "set/images", "--out=out"]
        subprocess.run([*command, "--method=code/mine.py:dark", "--resume", *arguments], check=True)
        return read_image("out/0/L/01.png")[..., 0] == 0

    write_whole("code/helper.py", SOURCE.encode())
    write_whole("code/mine.py", b"import helper\ndark = lambda image: helper.dark(image)")
    assert np.array_equal(shell("--jobs=2"), EYES[0].image[..., 0] < 60)
    os.utime("out/0/L/01.png", (0, 0))
    shell()
    assert os.path.getmtime("out/0/L/01.png") == 0  # noqa: PTH204
    write_whole("code/helper.py", SOURCE.replace("60", "90").encode())
    assert np.array_equal(shell(), EYES[0].image[..., 0] < 90)


@pytest.mark.parametrize(
    "change",
    [
        ("= 60", "= 61"),
        ("grey <", "grey <="),
        ("more=0", "more=1"),
        ("[1, 0, 0]", "[0, 1, 0]"),
        ("image @", "image / 2 @"),
        ("return 0", "return 1"),
        ('"red"', '"pink"'),
    ],
)
def test_any_change_to_what_a_function_uses_is_noticed(change):
    assert fingerprint(in_a_cell(SOURCE.replace(*change))) != fingerprint(in_a_cell(SOURCE))


def test_the_same_cell_and_unused_names_are_no_change():
    other = SOURCE.replace("}, 1", "}, 2")
    assert fingerprint(in_a_cell(other)) == fingerprint(in_a_cell(SOURCE)) != ""


WAYS_TO_IMPORT = {
    "at the top": ("helpers.py", "import helpers\ndef f(im): return im[..., 0] < helpers.LEVEL"),
    "by name": ("helpers.py", "from helpers import LEVEL\ndef f(im): return im[..., 0] < LEVEL"),
    "when called": ("helpers.py", "def f(im):\n import helpers as h\n return im[..., 0] < h.LEVEL"),
    "from a folder": ("lib/h.py", "from lib import h\ndef f(im): return im[..., 0] < h.LEVEL"),
    "from a folder, when called": (
        "lib/h.py",
        "def f(im):\n from lib import h\n return im[..., 0] < h.LEVEL",
    ),
    "from a folder that it adds, when called": (
        "a/b/h.py",
        "import os, sys\nsys.path.append(os.path.dirname(__file__) + '/a/b')\n"
        "def f(im):\n import h\n return im[..., 0] < h.LEVEL",
    ),
    "in a step": (
        "helpers.py",
        "import iristeach\ndef step(im):\n from helpers import LEVEL\n return im[..., 0] < LEVEL\n"
        "f = iristeach.method(lambda im: None).replace(mask=step)",
    ),
}


@pytest.mark.parametrize("way", WAYS_TO_IMPORT)
def test_each_file_has_its_own_helpers_and_follows_their_edits(folder, way):
    def scores(level):
        return evaluate("set", method=lambda image: image[..., 0] < level).scores

    helper, code = WAYS_TO_IMPORT[way]
    for version, level in ("v1", 30), ("v2", 90):
        write_whole(f"{version}/mine.py", code.encode())
        write_whole(f"{version}/{helper}", f"LEVEL = {level}".encode())
    both, path = {"1": "v1/mine.py:f", "2": "v2/mine.py:f"}, sys.path.copy()
    for jobs in (1, 2) if way == "when called" else (1,):
        assert compare("set", both, jobs=jobs).scores == {"1": scores(30), "2": scores(90)}
    assert [rewritten(both["1"]), rewritten(both["1"])] == [2, 0]
    write_whole(f"v1/{helper}", b"LEVEL = 60")
    assert evaluate("set", method=both["1"]).scores == scores(60) != scores(30)
    assert rewritten(both["1"]) == 2
    assert (sys.path, {"helpers", "lib"} & set(sys.modules)) == (path, set())


def test_resume_notices_a_module_of_the_notebook_s(folder, tmp_path, monkeypatch):
    write_whole("levels.py", b"LEVEL = 60")
    monkeypatch.syspath_prepend(tmp_path)
    lazy = in_a_cell("def dark(im):\n import levels\n return im[..., 0] < levels.LEVEL")
    before = fingerprint(lazy)
    write_whole("levels.py", b"LEVEL = 61")
    assert fingerprint(lazy) != before
    eager = in_a_cell("import levels\ndark = lambda im: im[..., 0] < levels.LEVEL")
    before = fingerprint(eager)
    sys.modules["levels"].LEVEL = 62
    assert fingerprint(eager) not in (before, "")
    del sys.modules["levels"]


def test_resume_notices_a_file_that_a_script_loads(folder):
    write_whole(
        "m.py", b"import os\nLEVEL = os.stat('level.txt')[6]\nf = lambda im: im[..., 0] < LEVEL"
    )
    fingerprints = set()
    for level in 60, 60, 61:
        write_whole("level.txt", b"." * level)
        scripts._SCRIPTS.clear()  # as in a new session
        fingerprints.add(fingerprint(iristeach.method("m.py:f")))
    assert len(fingerprints) == 2


def test_workers_never_run_other_code_than_their_parent(folder):
    write_whole("m.py", b"f = lambda im: im[..., 0] < 60")
    sent = pickle.dumps(iristeach.method("m.py:f").steps["mask"])
    write_whole("m.py", b"f = lambda im: im[..., 0] < 90")
    with pytest.raises(InputError, match=r"m\.py: has changed since"):
        pickle.loads(sent)


def test_a_partial_in_a_file_keeps_its_value(folder):
    code = """import functools, iristeach
def above(image, **named): return image[..., 0] < named["scale"]
f = iristeach.method(lambda image, *, scale: None).replace(mask=functools.partial(above, scale=60))
"""
    write_whole("given.py", code.encode())
    mask = iristeach.segment(EYES[0].image, "given.py:f").mask
    assert np.array_equal(mask, EYES[0].image[..., 0] < 60)


@pytest.mark.parametrize("name", METHODS)
def test_a_built_in_method_resumes(folder, name):
    assert [rewritten(name), rewritten(name)] == [2, 0]


def test_resume_notices_a_closure_a_step_and_a_model(folder):
    def darker_than(level):
        return lambda image: image[..., 0] < level

    assert [rewritten(darker_than(level)) for level in (60, 60, 61)] == [2, 0, 2]
    paper = iristeach.method("li2010")
    lids = [lambda *given: None, paper.steps["upper_lid"]]
    assert [rewritten(paper.replace(upper_lid=lids[n])) for n in (0, 0, 1)] == [2, 0, 2]
    few = {"sclera_pixels": 200, "iris_pixels": 200}
    for seed in 0, 1:
        model = iristeach.train("set", seed=seed, **few)
        model.save("model.npz")
        for given in model, "model.npz":
            assert [rewritten("zernike", model=given) for _ in range(2)] == [2, 0]


def test_what_cannot_be_looked_into_is_never_taken_for_unchanged(folder):
    lock = threading.Lock()

    def guarded(image):
        with lock:
            return image[..., 0] < 60

    assert [rewritten(guarded), rewritten(guarded)] == [2, 2]
    with pytest.raises(InputError, match="cannot be sent to other processes"):
        evaluate("set", method=guarded, jobs=2)


@pytest.mark.parametrize("command", ["segment set/images --out out", "evaluate set"])
def test_an_error_in_a_step_is_named_with_its_place(folder, capsys, command):
    code = "import iristeach\ndef lid(*given):\n    return given[99]\n"
    write_whole("bad.py", f"{code}mine = iristeach.method('cnn').replace(lids=lid)".encode())
    assert main([*command.split(), "--method", "bad.py:mine"]) > 0
    cause = "IndexError: tuple index out of range (bad.py, line 3, in lid)"
    assert cause in capsys.readouterr().err


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "iristeach", "compare", "--help"]
    run = subprocess.run(command, capture_output=True, check=True)
    assert b"--method" in run.stdout
    assert b"numpy" not in run.stderr
