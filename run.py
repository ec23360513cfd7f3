"""Install iristeach into .venv, the first time only, and run it from there.

    python run.py lab      open the course; any other iristeach command works too
    python run.py test     run the tests and the notebooks

This needs nothing but Python, and is the same on Windows, macOS and Linux.
"""

import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extra: str) -> None:
    """Install the package, unless that was done here for this very pyproject.toml."""
    wanted = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    stamps = [VENV / f"installed{kind}" for kind in (extra, "[test]")]
    if any(stamp.is_file() and stamp.read_bytes() == wanted for stamp in stamps):
        return
    print("Installing into .venv. This takes a few minutes, once.", flush=True)
    if not shutil.which("pip", path=PYTHON.parent):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = ["-m", "pip", "install", "--only-binary", ":all:"]  # few laptops have a compiler
    if subprocess.call([PYTHON, *pip, "--editable", f".{extra}"], cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    stamps[0].write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if not arguments:
        sys.exit(__doc__)
    testing = arguments[0] == "test"
    install("[test]" if testing else "")
    # As if .venv were activated, for JupyterLab's terminal and for programs that call others.
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the program that we start
    if testing:
        workers = ["-n", "auto", "--maxprocesses", "4", "--dist", "loadscope"]
        return subprocess.call([PYTHON, "-m", "pytest", *workers, *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "iristeach", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
