"""A class challenge in the manner of NICE.I (Li et al., section 7): setting it and judging it."""

import hashlib
import json
import secrets
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from iristeach.core.drawing import disagreement
from iristeach.core.errors import InputError
from iristeach.core.files import write_whole
from iristeach.core.images import encode_png, read_image
from iristeach.core.metrics import score
from iristeach.data.masks import encode_mask
from iristeach.data.synthetic import random_eye
from iristeach.pipeline import prepare, segment
from iristeach.tools import outputs
from iristeach_lecturer.handins import opened
from iristeach_lecturer.owners import identify
from iristeach_lecturer.ranking import FILES, Case, Entry, Ranking
from iristeach_lecturer.teams import Search, Shapes, read_mask
from iristeach_lecturer.templating import fill

FORMAT = 1
PRACTICE_EYES, WORST_CASES = 20, 4
ZOOM_MARGIN, MAX_ZOOM = 1.3, 2.5
HANDOUT, SECRET = Path("handout"), Path("secret")
TEST, PRACTICE = HANDOUT / "test", HANDOUT / "practice"
TRUTH, RECORD = SECRET / "truth", SECRET / "challenge.json"


def make_challenge(folder: Path, count: int = 100, seed: int | None = None) -> None:
    """Write ``handout/`` for the teams, and ``secret/`` with the truth and the seed.

    The eyes are synthetic, and every second one is degraded. Each has a seed of its own, a hash
    of the challenge's, so that one eye tells nothing of the others.

    Parameters
    ----------
    folder : path
    count : int
        The number of test images.
    seed : int, optional
        By default 128 random bits. A team that guesses the seed can draw the truth.
    """
    if count < 1:
        raise InputError(f"a challenge needs at least 1 test image, not {count}")
    for part in (folder / HANDOUT, folder / SECRET):
        if part.exists():
            raise InputError(f"{part}: already exists. Nothing was written; choose another folder")
    seed = secrets.randbits(128) if seed is None else seed
    for names, images, truths in (
        (_names("eye", count), TEST, TRUTH),
        (_names("practice", PRACTICE_EYES), PRACTICE / "images", PRACTICE / "truth"),
    ):
        for number, name in enumerate(names):
            own_seed = int.from_bytes(hashlib.sha256(f"{seed} {name}".encode()).digest()[:8])
            eye = random_eye(own_seed, degraded=number % 2 == 1)
            write_whole(folder / images / name, encode_png(eye.image))
            write_whole(folder / truths / name, encode_mask(eye.iris))
    rules = fill("rules.md.jinja", count=count, practice=PRACTICE_EYES)
    write_whole(folder / HANDOUT / "README.md", rules.encode())
    record = {"format": FORMAT, "count": count, "seed": str(seed)}
    write_whole(folder / RECORD, json.dumps(record).encode())  # last: it marks a whole challenge


def judge(
    folder: Path,
    submissions: Path,
    out: Path,
    baselines: Sequence[str] = (),
    progress: bool = False,
    *,
    platform: str | None = None,
    depth: int | None = None,
    white: Sequence[str] = (),
) -> Ranking:
    """Score the teams and some built-in methods, and write the table and the report to ``out``.

    A mask that is missing or cannot be used counts as wrong in every pixel. If it counted as
    empty, a team could gain by holding back its worst masks. A team with no usable mask, or with
    two different sets, is not ranked.

    Parameters
    ----------
    folder : path
        What `make_challenge` wrote.
    submissions : path
        A folder or a zip, which holds a folder or a zip of masks for each team.
    out : path
        Gets ``ranking.csv``, ``scores.csv`` and ``report.html``.
    baselines : names of methods
    progress : bool
        Whether to print which teams were found.
    platform, depth : optional
        They settle whose each file is, where that is unclear. See `owners.identify`.
    white : names of teams
        Those whose irises are white on black, against the rules.
    """
    shapes = _test_shapes(folder)
    for method in baselines:
        prepare(method)
    if out.resolve().is_relative_to((folder / HANDOUT).resolve()):
        raise InputError(f"{out}: is in the hand-out, and the report shows truth; choose another")
    if out.resolve().is_relative_to(submissions.resolve()):
        raise InputError(f"{out}: is among the submissions; choose another folder")
    outputs.check_free(out, FILES)
    entries = []
    with opened(submissions) as files:
        search = Search(shapes, files)
        export = identify(files, search.clash, platform, depth, loose=False)
        if not export.owners and (files or not baselines):
            raise InputError(f"{submissions}: needs a folder of masks for each team")
        if astray := [file.name for file in export.passed_over if file.path in search.image_of]:
            raise InputError(
                f"{astray[0]}: is a mask, but lies in no team's folder. Give each team a folder, "
                "and put all of these at the same depth"
            )
        if unknown := set(white) - {team.label for team in export.owners}:
            raise InputError(f"--white: there is no team {min(unknown)!r}. {export}")
        if progress:
            print(export, flush=True)
        for team in export.owners:
            masks = search.masks_of(team, export.depth, white=team.label in white)
            entry = Entry(team.label, "team", problems=masks.remarks)
            entries.append(
                _judge_masks(entry, masks.read, folder, shapes) if masks.files else entry
            )
    for method in dict.fromkeys(baselines):
        run = partial(_run_baseline, method, folder / TEST)
        entries.append(_judge_masks(Entry(method, "baseline"), run, folder, shapes))
    ranking = Ranking(entries)
    ranking.save(out)
    return ranking


def _names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}_{number:03}.png" for number in range(1, count + 1)]


def _test_shapes(folder: Path) -> Shapes:
    """Return the test images' sizes, once it is sure that no team will be blamed for their loss."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
        version, names = record["format"], _names("eye", record["count"])
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{folder / RECORD}: missing or damaged, so not a challenge") from None
    if version != FORMAT:
        raise InputError(
            f"{folder / RECORD}: has format {version}, but this version reads {FORMAT}"
        )
    shapes = {name: _read_truth(folder, name).shape for name in names}
    for name, shape in shapes.items():
        if read_image(folder / TEST / name).shape[:2] != shape:
            raise InputError(f"{folder / TEST / name}: is not the size of its truth")
    return shapes


def _read_truth(folder: Path, name: str) -> np.ndarray:
    return read_mask(folder / TRUTH / name)


def _run_baseline(method: str, images: Path, name: str) -> np.ndarray:
    return segment(images / name, method).mask


def _judge_masks(
    entry: Entry, mask_for: Callable[[str], np.ndarray], folder: Path, names: Iterable[str]
) -> Entry:
    """Fill in an entry's scores, its problems and the worst of its usable masks."""
    worst: list[tuple[float, str, np.ndarray, np.ndarray]] = []
    for name in names:
        truth = _read_truth(folder, name)
        try:
            mask = mask_for(name)
        except InputError as error:
            entry.problems.insert(entry.unusable, str(error))
            entry.scores[name] = score(~truth, truth)
            entry.unusable += 1
        else:
            entry.scores[name] = score(mask, truth)
            worst = sorted([*worst, (-entry.scores[name].e1, name, mask, truth)])[:WORST_CASES]
    for _, name, mask, truth in worst:
        picture = disagreement(read_image(folder / TEST / name), mask, truth)
        entry.worst.append(Case(name, _close_up(picture, mask | truth)))
    return entry


def _close_up(picture: np.ndarray, region: np.ndarray) -> np.ndarray:
    """Cut out the part that holds a region, with a margin, in the picture's own proportions."""
    if not region.any():
        return picture
    whole, points = np.array(region.shape), np.argwhere(region)
    low, high = points.min(axis=0), points.max(axis=0) + 1
    share = np.clip(ZOOM_MARGIN * np.max((high - low) / whole), 1 / MAX_ZOOM, 1)
    size = np.rint(share * whole).astype(int)
    top, left = np.clip((low + high - size) // 2, 0, whole - size)
    return picture[top : top + size[0], left : left + size[1]]
