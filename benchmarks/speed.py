"""Time iristeach through each interface, on one thread, and print the figures as Markdown.

    pip install --no-deps cheshm
    python benchmarks/speed.py [PART ...] [--methods NAME ...] [--quick]

The parts are eyes, load, photographs, commands, batch and course. For the first three, --methods
chooses among the methods, and --quick takes fewer pictures. Only load uses more than one thread.

One yardstick is the time that cheshm's integro-differential operator takes on a 400x300 eye in the
same run. Run it on an idle machine. Peak memory is read on Linux only.
"""

import argparse
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")

import cv2
import numpy as np
from accuracy import print_header, print_row
from cheshm.limbus_detectors.daugman.integro_differential import detect_limbus

from iristeach import segment
from iristeach.core.files import write_whole
from iristeach.core.images import resize
from iristeach.data import crops, portraits
from iristeach.data.masks import encode_mask
from iristeach.methods import METHODS

EYES = list(crops.eyes("test", seed=1))[::2]
PASSES = 7  # each with a yardstick of its own, since a shared machine's speed drifts
FEW = 4  # a shorter run takes every so many eyes
BUSY = 2  # other processes for each core
ONE_THREAD = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "MKL_NUM_THREADS",
]
TIME_EACH = """
import sys, timeit, iristeach
method, *paths = sys.argv[1:]
iristeach.segment(paths[0], method)
print(*(timeit.timeit(lambda: iristeach.segment(path, method), number=1) for path in paths))
"""
REPORT_PEAK = """
import pathlib, re, sys
from iristeach.tools.cli import main
status, facts = main(), pathlib.Path("/proc/self/status")
peak = facts.exists() and re.search(r"VmHWM:\\s*(\\d+)", facts.read_text("utf-8"))
print(f"\\n{int(peak[1]) / 1024:.0f} MB" if peak else "\\nunknown")
sys.exit(status)
"""


def seconds(call: Callable[[], object]) -> float:
    start = perf_counter()
    call()
    return perf_counter() - start


def yardstick() -> float:
    """Return the median time of the yardstick's call."""
    search = partial(detect_limbus, r_min=30, r_max=100, range_=20, step=2)
    return median(seconds(partial(search, eye.image[..., 0].copy(), (200, 150))) for eye in EYES)


def timed(method: str, image: np.ndarray) -> tuple[float, Counter]:
    """Return the time that a method takes on a picture, and how much of it each step takes."""
    start = perf_counter()
    result = segment(image, method)
    whole = perf_counter() - start
    return whole, sum((Counter(eye.flow.seconds) for eye in result.eyes), Counter())


def command(*arguments: object) -> tuple[float, str]:
    """Run an iristeach command, and return its time and the peak memory of its main process."""
    start = perf_counter()
    line = [sys.executable, "-c", REPORT_PEAK, *map(str, arguments)]
    run = subprocess.run(line, check=True, capture_output=True, encoding="utf-8")
    return perf_counter() - start, run.stdout.splitlines()[-1]


def save_jpeg(path: Path, image: np.ndarray) -> Path:
    write_whole(path, cv2.imencode(".jpg", image[..., ::-1])[1].tobytes())
    return path


def eyes(scratch: Path, options: argparse.Namespace) -> None:
    """Each method on a 400x300 eye, and its three slowest steps: medians of the same runs."""
    print_header("Method", "ms", "Yardsticks", "Slowest steps, ms")
    for method in options.methods:
        timed(method, EYES[0].image)  # the first call loads the method
        runs, ratios = [], []
        for _ in range(1 if options.quick else PASSES):
            latest = [timed(method, eye.image) for eye in EYES[:: FEW if options.quick else 1]]
            ratios.append(median(whole for whole, _ in latest) / yardstick())
            runs += latest
        names = {name for _, steps in runs for name in steps}
        medians = Counter({name: median(steps[name] for _, steps in runs) for name in names})
        listed = ", ".join(f"`{name}` {1e3 * took:.1f}" for name, took in medians.most_common(3))
        took = median(whole for whole, _ in runs)
        print_row(f"`{method}`", f"{1e3 * took:.1f}", f"{median(ratios):.2f}", listed)


def with_all_threads(method: str, pictures: list[Path]) -> list[float]:
    """Time a method on each picture in a new process, whose libraries take every core they see."""
    usual = {name: value for name, value in os.environ.items() if name not in ONE_THREAD}
    line = [sys.executable, "-c", TIME_EACH, method, *map(str, pictures)]
    return [float(took) for took in subprocess.check_output(line, env=usual).split()]


@contextmanager
def busy_machine() -> Iterator[None]:
    """Keep every core busy with other processes, as the students on a class's hub do."""
    spin = [sys.executable, "-c", "while True: pass"]
    others = [subprocess.Popen(spin) for _ in range(BUSY * (os.cpu_count() or 1))]
    try:
        yield
    finally:
        for process in others:
            process.kill()
            process.wait()


def load(scratch: Path, options: argparse.Namespace) -> None:
    """Each method with the threads that a user has, on an idle machine and on a busy one."""
    chosen = EYES[:: 3 * FEW if options.quick else FEW]
    pictures = [save_jpeg(scratch / f"{eye.name}.jpg", eye.image) for eye in chosen]
    print_header("Method", "Idle, ms", "Under load, ms", "Slowest under load, ms")
    for method in options.methods:
        idle = with_all_threads(method, pictures)
        with busy_machine():
            busy = with_all_threads(method, pictures)
        figures = median(idle), median(busy), max(busy)
        print_row(f"`{method}`", *(f"{1e3 * took:.0f}" for took in figures))


def photographs(scratch: Path, options: argparse.Namespace) -> None:
    """Whole photographs: the function on an array, and the command on a JPEG file."""
    faces = [
        portrait.image() for portrait in portraits.people("test")[-1 if options.quick else -5 :]
    ]
    print_header("Photograph", "Method", "Function, yardsticks", "Command, s", "Peak memory")
    for label, side in {"portrait": 1350, "12 MP": 3464, "48 MP": 6928}.items():
        images = [resize(face, side) for face in faces]
        path = save_jpeg(scratch / f"{side}.jpg", images[0])
        for method in options.methods:
            timed(method, EYES[0].image)
            took = median(seconds(lambda: segment(image, method).mask) for image in images)  # noqa: B023
            whole, peak = command("segment", path, "--out", scratch / method, "--method", method)
            print_row(label, f"`{method}`", f"{took / yardstick():.1f}", f"{whole:.2f}", peak)


def commands(scratch: Path, options: argparse.Namespace) -> None:
    """The other commands, start-up included."""
    for number in range(1000):
        write_whole(scratch / f"truth/{number}.png", encode_mask(EYES[number % 40].disc))
        write_whole(scratch / f"masks/{number}.png", encode_mask(EYES[number % 39].disc))
    pair = [portrait.path() for portrait in portraits.pairs()[0]]
    folders = "--truth", scratch / "truth", "--masks", scratch / "masks", "--out", scratch / "e"
    lines: dict[str, tuple[object, ...]] = {
        "segment, one eye": (
            "segment",
            save_jpeg(scratch / "eye.jpg", EYES[0].image),
            *("--out", scratch / "one"),
        ),
        "evaluate, 1,000 masks": ("evaluate", *folders),
        "match, two portraits": ("match", *pair),
    }
    for method in ("hough", "zernike"):
        flags = "--out", scratch / method, "--method", method
        lines[f"segment, one eye, {method}"] = "segment", scratch / "eye.jpg", *flags
    for method in ("zernike", "zernike-svm"):
        model = scratch / f"{method}.npz"
        lines[f"train {method}"] = "train", "portraits", "--method", method, "--out", model
    print_header("Command", "s", "Peak memory")
    show_help = partial(subprocess.check_output, [sys.executable, "-m", "iristeach", "--help"])
    print_row("--help", f"{seconds(show_help):.2f}", "")
    for label, line in lines.items():
        took, peak = command(*line)
        print_row(label, f"{took:.2f}", peak)


def batch(scratch: Path, options: argparse.Namespace) -> None:
    """A batch the size of UBIRIS.v2, and a tenth of it to show that memory is flat."""
    for number in range(11_000):
        save_jpeg(scratch / f"all/{number % 10}/{number}.jpg", EYES[number % len(EYES)].image)
    print_header("Images", "Jobs", "s", "Peak memory of the main process")
    for count, folder, jobs in [("1,100", "all/0", 1), ("11,000", "all", 1), ("11,000", "all", 2)]:
        out = scratch / f"{count}-{jobs}"
        took, peak = command("segment", scratch / folder, "--out", out, "--jobs", jobs)
        print_row(count, str(jobs), f"{took:.1f}", peak)


def course(scratch: Path, options: argparse.Namespace) -> None:
    """Sliders in a real browser, and the lessons."""
    print(flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name("sliders.py")], check=True)


def main() -> None:
    parts = {part.__name__: part for part in (eyes, load, photographs, commands, batch, course)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    print(f"One yardstick is {1e3 * yardstick():.1f} ms.")
    for name in options.parts or parts:
        with TemporaryDirectory() as scratch:
            parts[name](Path(scratch), options)


if __name__ == "__main__":
    main()
