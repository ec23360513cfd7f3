import importlib.util
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """run.py in a folder of its own. Its environments are real, but a stand-in serves as pip."""
    (tmp_path / "lecturer").mkdir()
    for name in "run.py", "pyproject.toml", "lecturer/pyproject.toml":
        shutil.copy(ROOT / name, tmp_path / name)
    spec = importlib.util.spec_from_file_location("run", tmp_path / "run.py")
    spec.loader.exec_module(run := importlib.util.module_from_spec(spec))
    create, run.made, run.pip_log = run.venv.create, [], tmp_path / "pip.log"

    def create_with_stand_in(folder, with_pip, **options):
        create(folder, **options)
        pip = next(folder.glob("[Ll]ib/**/site-packages")) / "pip"
        pip.mkdir()
        (pip / "__main__.py").write_text(
            f"import sys\nif __name__ == '__main__':\n"
            f"    print(*sys.argv[5::2], file=open({str(run.pip_log)!r}, 'a'))\n",
            "utf-8",
        )
        run.made.append(folder)

    monkeypatch.setattr(run.venv, "create", create_with_stand_in)
    return run


@pytest.mark.parametrize("version", [(3, 9, 18), (3, 15, 0)])
def test_a_python_out_of_bounds_is_told_so_and_makes_nothing(run, monkeypatch, version):
    monkeypatch.setattr(sys, "version_info", version)
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 to 3\.14"):
        run.main(["lab"])
    assert not run.VENV.exists()
    assert PROJECT["requires-python"] == f">=3.{run.OLDEST[1]},<3.{run.NEWEST[1] + 1}"


def test_each_extra_is_installed_once(run):
    for command in "lab", "segment", "mark", "slides", "test", "lab", "challenge", "test":
        run.install(run.EXTRAS.get(command, ""))
    installed = run.pip_log.read_text("utf-8").splitlines()
    assert installed == [".", ". ./lecturer", ".[test] ./lecturer"]
    assert len(run.made) == 1


@pytest.mark.parametrize("fault", ["no python", "no pip", "no configuration", "moved"])
def test_a_stale_environment_is_made_again(run, fault):
    run.install("")
    if fault == "no python":
        run.PYTHON.unlink()
    elif fault == "no pip":
        shutil.rmtree(next(run.VENV.glob("[Ll]ib/**/pip")))
    elif fault == "no configuration":
        (run.VENV / "pyvenv.cfg").unlink()
    else:
        (run.VENV / "installed").write_bytes(b"elsewhere")
    run.install("")
    assert len(run.made) == 2
    assert run.python_in_venv() == sys.version


def test_an_environment_of_an_old_python_is_not_used(run, monkeypatch):
    run.install("")
    monkeypatch.setattr(run, "OLDEST", (3, 99))
    assert not run.python_in_venv()


def test_a_failed_update_leaves_the_working_environment(run):
    run.install("")
    run.pip_log.unlink()
    run.pip_log.mkdir()  # the stand-in now fails, as pip does with no network
    with pytest.raises(SystemExit, match="installation failed"):
        run.install("[test]")
    run.install("")
    assert len(run.made) == 1


@pytest.mark.parametrize(
    ("system", "machine", "allowed"),
    [
        ("linux", "x86_64", ["4.11.0.86", "4.14.0.94", "5.1.0.95"]),
        ("win32", "ARM64", ["4.11.0.86", "4.14.0.94", "5.1.0.95"]),
        ("darwin", "arm64", ["4.11.0.86", "4.14.0.94"]),
        ("darwin", "x86_64", ["4.11.0.86"]),
    ],
)
def test_no_system_is_offered_an_opencv_that_it_cannot_use(system, machine, allowed):
    versions = ["4.10.0.84", "4.11.0.86", "4.14.0.94", "5.0.0.93", "5.1.0.95"]
    for need in map(Requirement, PROJECT["dependencies"]):
        here = {"sys_platform": system, "platform_machine": machine}
        if need.name.startswith("opencv") and (not need.marker or need.marker.evaluate(here)):
            versions = list(need.specifier.filter(versions))
    assert versions == allowed


def test_binder_can_read_the_python_version_and_conda_agrees_with_pip():
    listed = re.findall(r"^  - (\S+)", (ROOT / "environment.yml").read_text("utf-8"), re.M)
    assert any(re.fullmatch(r"python=3\.1[1-9]", line) for line in listed)
    ranges = {line.replace("-base", "") for line in listed if ">=" in line}
    assert ranges <= {*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["test"]}


def test_the_wheel_has_the_lessons_their_checks_and_nothing_else_from_their_folder():
    wheel = pytest.importorskip("hatchling.builders.wheel")
    files = wheel.WheelBuilder(str(ROOT)).recurse_included_files()
    paths = [Path(file.distribution_path) for file in files]
    assert {path.parts[0] for path in paths} == {"iristeach"}
    lessons = {path.name for path in paths if "notebooks" in path.parts}
    content = "*.ipynb", "*.toml", "checks/*.py", "ablation/*.csv"
    assert lessons == {path.name for kind in content for path in ROOT.glob(f"notebooks/{kind}")}
