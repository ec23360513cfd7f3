"""All the questions, and the choice of some for an exam."""

import random
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path

from iristeach.core.errors import InputError
from iristeach_lecturer.questions import on_li, on_measures, on_recognition, on_tan
from iristeach_lecturer.questions.tasks import Question, Task

DIFFICULTIES = "easy", "medium", "hard"
# The questions that one section of a lesson is enough for. All others need its whole main path.
SECTIONS = {
    "01-usable-spots": "Which pixels are iris?",
    "01-usable-share": "A few curves instead of 120,000 pixels",
    "01-under-the-lid": "A few curves instead of 120,000 pixels",
    "15-scan-for-reflections": "Reflections: where does the tail end?",
    "15-alpha-for-a-pupil": "The pupil: a threshold from two levels",
    "21-point-of-the-sheet": "Normalisation: unroll the iris",
    "21-masked-bits": "Matching: count the bits that differ",
    "21-mirrored-selfie": "Matching: count the bits that differ",
    "21-tilt-from-distances": "Matching: count the bits that differ",
    "21-unmasked-lid": "Matching: count the bits that differ",
    "23-impostor-pairs": "Real eyes beside synthetic ones",
    "23-no-false-match": "Choosing a threshold",
}


def questions() -> list[Question]:
    """Return the whole bank, by lesson and then by difficulty."""
    modules = on_measures, on_li, on_tan, on_recognition
    found = [q for module in modules for q in vars(module).values() if isinstance(q, Question)]
    arguments = tomllib.loads(Path(__file__).with_name("arguments.toml").read_text("utf-8"))
    found += [_argument(name, **entry) for name, entry in arguments.items()]
    return sorted(found, key=lambda q: (q.lesson, DIFFICULTIES.index(q.difficulty), q.name))


def choose(
    seed: int,
    lessons: Collection[int] = (),
    difficulty: Collection[str] = (),
    kind: Collection[str] = (),
    only: Collection[str] = (),
    count: int | None = None,
    plan: Mapping[str, list[str]] | None = None,
) -> list[Question]:
    """Return the questions that meet every condition given, or ``count`` of them.

    They are drawn from each lesson in turn, so that an exam covers as many as it can. ``plan`` is
    the ``lessons`` of a `Plan`: it allows what its sections teach, besides the whole ``lessons``.
    """
    bank = questions()
    if unknown := set(only) - {q.name for q in bank}:
        raise InputError(f"there is no question {min(unknown)!r}; --list shows their names")
    if absent := set(lessons) - {q.lesson for q in bank}:
        raise InputError(f"there is no lesson {min(absent)}; they are 1 to {bank[-1].lesson}")
    if plan:
        bank = [q for q in bank if q.lesson in lessons or _is_taught(q, plan)]
        lessons = ()
    conditions = {"lesson": lessons, "difficulty": difficulty, "kind": kind, "name": only}
    for field, wanted in conditions.items():
        bank = [q for q in bank if not wanted or getattr(q, field) in wanted]
    if not bank:
        raise InputError("no question meets all those conditions")
    if count is None:
        return bank
    if not 1 <= count <= len(bank):
        raise InputError(f"--count must be from 1 to {len(bank)}, the questions that you allow")
    shuffled = random.Random(seed).sample(bank, len(bank))
    turn = {q: sum(p.lesson == q.lesson for p in shuffled[:n]) for n, q in enumerate(shuffled)}
    drawn = sorted(shuffled, key=turn.__getitem__)[:count]
    return [q for q in bank if q in drawn]


def _is_taught(question: Question, plan: Mapping[str, list[str]]) -> bool:
    sections = plan.get(str(question.lesson))
    return sections is not None and (not sections or SECTIONS.get(question.name) in sections)


def _argument(name: str, difficulty: str, text: str, steps: list[str]) -> Question:
    task = Task(f"{text} Answer in a few sentences.", steps)
    return Question(name, int(name[:2]), difficulty, "argument", lambda _: task)
