"""Install iristeach into .venv, the first time only, and run it from there.

    python run.py lab      open the course; any other iristeach command works too
    python run.py test     run the tests and the notebooks

This needs nothing but Python, and is the same on Windows, macOS and Linux.
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

OLDEST, NEWEST = (3, 11), (3, 14)
"""The Pythons for which every dependency has wheels."""


def require_python() -> None:  # If you see this line, you ran Python 2: use python3 run.py
    """Stop before another Python has made anything. Old Pythons must be able to read this file."""
    if not OLDEST <= sys.version_info[:2] <= NEWEST:
        sys.exit(
            f"iristeach needs Python 3.{OLDEST[1]} to 3.{NEWEST[1]}, and this is "
            f"{sys.version.split()[0]}. Get one from https://www.python.org/downloads/"
        )


ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PROJECTS = ROOT / "pyproject.toml", ROOT / "lecturer/pyproject.toml"
KIT_COMMANDS = "assignments", "mark", "challenge", "questions", "slides"
EXTRAS = {"test": "[test]-kit", **dict.fromkeys(KIT_COMMANDS, "-kit")}
"""What a command needs beyond the package itself: an extra, and the lecturer's kit."""


def python_in_venv() -> str:
    """Return the ``sys.version`` of .venv, or "" if it is missing, too old, broken or half made."""
    probe = (
        f"import sys, pip.__main__; assert {OLDEST} <= sys.version_info[:2] <= {NEWEST}; "
        "assert sys.prefix != sys.base_prefix; print(sys.version, end='')"
    )
    try:
        answer = subprocess.run([PYTHON, "-I", "-c", probe], capture_output=True, text=True)
    except OSError:
        return ""
    return answer.stdout if answer.returncode == 0 else ""


def make_venv() -> None:
    """Make .venv afresh, unless we are running from it: then it can only be mended."""
    within = Path(sys.prefix).resolve() == VENV.resolve()
    if VENV.exists() and not within:
        print("The old .venv cannot be used, so it is being made again.", flush=True)
    try:
        venv.create(VENV, clear=not within, with_pip=True, symlinks=os.name != "nt")
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(
            f"{VENV} could not be made ({error}). Close any program that uses it, and delete it. "
            "On Debian and Ubuntu, install the package python3-venv."
        )


def install(extra: str) -> None:
    """Install the package, unless that was done here for this very pyproject.toml."""
    wanted = bytes(ROOT) + b"".join(path.read_bytes() for path in PROJECTS if path.exists())
    stamps = {path.name: path.read_bytes() for path in VENV.glob("installed*")}
    version = python_in_venv()
    if version and any(name.endswith(extra) and stamps[name] == wanted for name in stamps):
        return
    print("Installing into .venv. This takes a few minutes, once.", flush=True)
    # An environment's scripts hold its path, so it does not survive a move.
    moved = stamps and not any(stamp.startswith(bytes(ROOT)) for stamp in stamps.values())
    if moved or not version:
        make_venv()
    installed = pip_install(extra)
    if not installed and not stamps and version not in ("", sys.version):
        make_venv()  # another Python began it, and may be one for which there are no wheels
        installed = pip_install(extra)
    if not installed:
        sys.exit("The installation failed; pip's message is above. See docs/install.md.")
    (VENV / f"installed{extra}").write_bytes(wanted)


def pip_install(extra: str) -> bool:
    """Install from wheels alone, as few laptops have a compiler, and tell whether it worked."""
    command = ["-m", "pip", "install", "--only-binary", ":all:"]
    command += ["--editable", "." + extra.replace("-kit", "")]
    if extra.endswith("-kit") and PROJECTS[1].exists():  # a source archive has no kit
        command += ["--editable", "./lecturer"]
    return subprocess.call([PYTHON, *command], cwd=ROOT) == 0


def main(arguments: "list[str]") -> int:
    require_python()
    if not arguments:
        sys.exit(__doc__)
    install(EXTRAS.get(arguments[0], ""))
    # As if .venv were activated, for JupyterLab's terminal and for programs that call others.
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the program that we start
    if arguments[0] == "test":
        workers = ["-n", "auto", "--maxprocesses", "4", "--dist", "loadscope"]
        return subprocess.call([PYTHON, "-m", "pytest", *workers, *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "iristeach", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
