"""How each learning platform names the files and folders at the top of its export.

Moodle's names are made in its ``mod/assign/classes/downloader.php``, and Canvas's in its
``lib/content_zipper.rb``. The other two publish no source: their forms are those on which
lecturers' published scripts agree.
"""

import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

PATTERNS = {
    "moodle": r"(?P<name>.+?)(_(?P<number>\d+))?_assignsubmission_[a-z]+(_(?P<file>.*))?",
    "blackboard": r"(?P<name>.+?_.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)",
    "brightspace": (
        r"(?P<number>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>.*?\d{4}.*?)( - (?P<file>.+))?"
    ),
    # With anonymous marking, "anon_" and a code stand for the name and the number.
    "canvas": (
        r"((?P<name>[^\sA-Z]+?)_)??((LATE|late)_)?(?P<number>(?(name)\d+|anon_(LATE_)?[^\W_]+))"
        r"_((?P<upload>\d+)_(?P<file>.+)|(text|link)\.html)"
    ),
}
BRIGHTSPACE_TIME = re.compile(r"(\w{3} \d{1,2}, \d{4}) (\d{3,4}) ([AP]M)")


class Named(NamedTuple):
    """What a platform's name for a file or folder says. A part that it lacks is "".

    Attributes
    ----------
    name, number : str
        Together they identify the owner. Blackboard's name begins with the assignment's title.
    file : str
        What the owner called the file.
    time : str
        Of handing in, written so that later times sort later.
    upload : str
        Canvas's number for this one file.
    """

    name: str = ""
    number: str = ""
    file: str = ""
    time: str = ""
    upload: str = ""


def read_name(platform: str, entry: str, is_folder: bool) -> Named | None:
    """Read the name of a file or folder, or return None if this platform did not give it.

    >>> read_name("canvas", "lieve_LATE_4711_900001_mine.ipynb", False)
    Named(name='lieve', number='4711', file='mine.ipynb', time='', upload='900001')
    """
    match = re.fullmatch(PATTERNS[platform], entry)
    if not match or (platform == "canvas" and is_folder):
        return None
    named = Named(**match.groupdict(""))
    return named._replace(time=_sortable(named.time)) if platform == "brightspace" else named


def _sortable(time: str) -> str:
    """Rewrite "Oct 3, 2026 915 AM". A time in another language or order stays unknown."""
    if match := BRIGHTSPACE_TIME.fullmatch(time):
        with suppress(ValueError):
            padded = f"{match[1]} {match[2]:0>4} {match[3]}"
            return f"{datetime.strptime(padded, '%b %d, %Y %I%M %p'):%Y-%m-%d-%H-%M}"
    return ""
