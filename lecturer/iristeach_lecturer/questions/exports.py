"""Writing chosen questions as a printable exam with its key, and as quizzes to import."""

import base64
import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

from iristeach.core.errors import InputError
from iristeach.core.files import digest, write_whole
from iristeach_lecturer.questions.tasks import Question
from iristeach_lecturer.templating import fill, printable


def write_exam(folder: Path, chosen: Sequence[Question], seed: int, title: str) -> int:
    """Write exam.html, key.html, moodle.xml and canvas.zip, and return the total of the points.

    If one of them exists and differs, nothing is written: it may be the key of a printed exam.
    """
    items = [(question, question.task(seed)) for question in chosen]
    total = sum(task.points for _, task in items)

    def page(template: str, **more: object) -> bytes:
        values = {"items": items, "total": total, "title": printable(title), "base64": _base64}
        return fill(f"questions/{template}", **values, **more).encode()

    # Another exam gets another identifier, so that importing it cannot replace this one.
    ident = f"iris{digest(page('qti.xml', ident=''))}"
    package = {
        "imsmanifest.xml": page("imsmanifest.xml", ident=ident),
        f"{ident}/{ident}.xml": page("qti.xml", ident=ident),
    }
    package |= {f"images/{task.file}": task.picture for _, task in items if task.picture}
    contents = {
        "exam.html": page("exam.html", key=False),
        "key.html": page("exam.html", key=True, seed=seed),
        "moodle.xml": page("moodle.xml"),
        "canvas.zip": _zipped(package),
    }
    for name, data in contents.items():
        if (folder / name).exists() and (folder / name).read_bytes() != data:
            raise InputError(
                f"{folder / name}: already exists. Nothing was written; choose another folder"
            )
    for name, data in contents.items():
        write_whole(folder / name, data)
    return total


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _zipped(files: dict[str, bytes]) -> bytes:
    """Pack files without their dates, so that the same exam gives the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
