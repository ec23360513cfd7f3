"""Open the student's copies of the lessons in JupyterLab."""

import os
from pathlib import Path

from iristeach.course.plans import START

SETTINGS = Path(__file__).with_name("jupyter")
OFFLINE = (
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
)
"""No looking for news, updates or extensions on the network."""


def open_lab(folder: Path, jupyter_args: list[str]) -> None:
    """Run JupyterLab on a folder of lessons, from its start page, until it stops."""
    # This Python's kernel must come before any other of its name that the user has installed.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.environ["PYTHONSTARTUP"] = str(SETTINGS / "startup.py")
    searched = os.environ.get("JUPYTER_CONFIG_PATH"), str(SETTINGS)
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, searched))
    from jupyterlab.labapp import LabApp
    from nbformat import read, sign

    # We have just written this page. JupyterLab runs its script only if it is told so.
    sign.NotebookNotary().sign(read(folder / START, 4))
    where = f"--ServerApp.root_dir={folder.resolve()}", f"--LabApp.default_url=/lab/tree/{START}"
    LabApp.launch_instance([*where, *OFFLINE, *jupyter_args])
