"""The site: ``python -m sphinx -M html . site -c docs -W``, from the top of the checkout.

The whole checkout is the source, so a link that works on GitHub works on the site too.
"""

import json
import os
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from sphinx.application import Sphinx

import iristeach

sys.path.append(str(Path(__file__).parent))
from lessons import for_site

project = "iristeach"
release = iristeach.__version__
extensions = [
    "myst_nb",
    "sphinx.ext.apidoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.mathjax",
    "sphinx.ext.napoleon",
    "sphinx.ext.viewcode",
    "sphinx-mathjax-offline",
]
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**", "notebooks/*.ipynb"]
exclude_patterns = [".*", "site", "docs/api/modules.rst"]

myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 4

# A lesson runs again only when its own code changes. Delete site/ to run them all.
os.environ["IRISTEACH_STILL"] = "1"
nb_execution_mode = "cache"
nb_execution_in_temp = True
nb_execution_timeout = 300
nb_execution_show_tb = True
nb_merge_streams = True
nb_render_markdown_format = "myst"  # the default has no tables
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"
# Widgets would need a kernel, and scripts from another host.
nb_ipywidgets_js: dict[str, object] = {}
nb_mime_priority_overrides = [("html", "application/vnd.jupyter.widget-view+json", None)]

apidoc_modules = [
    {
        "path": "../iristeach",
        "destination": "docs/api",
        "exclude_patterns": [
            "**/__main__.py",
            "**/cli.py",
            "**/commands.py",
            "**/teaching",
            "**/jupyter",
        ],
        "separate_modules": True,
        "module_first": True,
        "max_depth": 1,
        "automodule_options": {"members", "show-inheritance"},
    }
]
autodoc_mock_imports = ["onnx", "torch"]  # of the extra "train"
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
add_module_names = False
default_role = "py:obj"
suppress_warnings = ["ref.python"]  # a name that a package exports has two entries
napoleon_use_param = False
napoleon_custom_sections = [("Attributes", "params_style")]

highlight_language = "none"  # for code that names no language

html_theme = "furo"
html_title = "iristeach"
html_show_copyright = False
html_copy_source = False
html_static_path = ["theme/site.css", "theme/site.js"]
html_js_files = [("site.js", {"defer": "defer"})]
html_search_scorer = str(Path(__file__).parent / "theme" / "scorer.js")
html_css_files = ["site.css"]
html_extra_path = ["theme/index.html"]


REPOSITORY = os.environ.get("IRISTEACH_REPOSITORY")
CHECKOUT = (
    "README.md",
    "LICENSE",
    "*.toml",
    "*.yml",
    "run.py",
    "iristeach/**/*",
    "notebooks/**/*",
    "docs/install.md",
)
"""What `run.py lab` needs. The assignments, with their solutions, are in lecturer/."""
DOWNLOAD = '<a href="../iristeach.zip" download>download the course</a>' + (
    f' (or clone <a href="{REPOSITORY}">{REPOSITORY}</a>)' if REPOSITORY else ""
)
ON_THIS_SITE = f"""
```{{note}}
On this site the sliders work, but code does not run. To write the exercises and have them checked,
{DOWNLOAD}, unpack it, and run `python run.py lab` in its folder.
[More on installing](/docs/install.md).
```"""
rst_epilog = f".. |download| raw:: html\n\n   {DOWNLOAD}\n"


def fold_solutions(app: Sphinx, name: str, source: list[str]) -> None:
    """Show each lesson as a student gets it."""
    if name.startswith("notebooks/"):
        pictures = Path(app.outdir, "_frames").resolve()
        source[0] = json.dumps(for_site(Path(app.env.doc2path(name)), pictures, ON_THIS_SITE))


def pack_course(app: Sphinx, error: Exception | None) -> None:
    """Put all that `run.py lab` needs on the site, as one file."""
    with ZipFile(Path(app.outdir, "iristeach.zip"), "w", ZIP_DEFLATED) as packed:
        for file in sorted(file for files in CHECKOUT for file in app.srcdir.glob(files)):
            inside = file.relative_to(app.srcdir)
            left_over = any(part.startswith((".", "__pycache__")) for part in inside.parts)
            if file.is_file() and not left_over:
                packed.write(file, Path(f"iristeach-{release}", inside))


def skip_generated(app: Sphinx, what: str, name: str, member: object, *rest: object) -> bool | None:
    """Leave out the members that named tuples and scikit-learn add to a class."""
    added = (member.__doc__ or "").startswith("Alias for field") or name.endswith("_request")
    return added or None


def always_read(app: Sphinx, *changes: object) -> list[str]:
    """Read the pages at every build, or a broken link or lesson would fail only the first."""
    return [name for name in app.env.found_docs if not name.startswith("docs/api/")]


def setup(app: Sphinx) -> None:
    app.connect("build-finished", pack_course)
    app.connect("env-get-outdated", always_read)
    app.connect("autodoc-skip-member", skip_generated)
    app.connect("source-read", fold_solutions)
