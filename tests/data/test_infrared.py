import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from iristeach import InputError
from iristeach.core.files import write_whole
from iristeach.course import eyes
from iristeach.data import downloads, infrared

LISTING = b"Positive/secret_a.jpg 1 2 3\r\nPositive/secret_b.jpg 1 2 3\r\n"


def frame(number, contents):
    return infrared.Frame("dev", "p13", number, number, hashlib.sha256(contents).hexdigest())


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """The requests to a loopback server that stands in for the source."""
    files = {"Positive.txt": LISTING, "Positive/secret_a.jpg": b"a", "Positive/secret_b.jpg": b"b"}
    for name, contents in files.items():
        write_whole(tmp_path / "source" / name, contents)
    paths = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            paths.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "source")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(infrared, "URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(infrared, "LIST_SHA256", hashlib.sha256(LISTING).hexdigest())
        monkeypatch.setattr(downloads, "CACHE", tmp_path / "cache")
        monkeypatch.delenv("IRISTEACH_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield paths
        server.shutdown()


def test_no_person_is_in_two_splits():
    people = [{frame.person for frame in infrared.frames(split)} for split in infrared.SPLITS]
    assert [len(split) for split in people] == [12, 12, 13]
    assert len(set.union(*people)) == 37
    assert len({frame.sha256 for frame in infrared.frames()}) == 212


def test_each_frame_costs_one_request_and_the_list_one_in_all(asked):
    for _ in range(2):
        assert [frame(2, b"b").path().read_bytes(), frame(1, b"a").path().name] == [b"b", "1.jpg"]
    assert asked == ["/Positive.txt", "/Positive/secret_b.jpg", "/Positive/secret_a.jpg"]


def test_the_source_s_names_reach_neither_a_shared_folder_nor_a_message(asked, tmp_path):
    downloads.share([frame(1, b"a").file()], tmp_path / "stick")
    files = [path for path in (tmp_path / "stick").rglob("*") if path.is_file()]
    assert files == [tmp_path / "stick/infrared/dev/p13/1.jpg"]
    with pytest.raises(InputError, match=r"p13/2\.jpg") as error:
        frame(2, b"other bytes").path()
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("folder", ["data", "data/faces"])
def test_the_frames_are_found_in_the_data_folder_or_beside_it(asked, tmp_path, monkeypatch, folder):
    write_whole(tmp_path / "data/infrared/dev/p13/1.jpg", b"a")
    (tmp_path / "data/faces").mkdir()
    monkeypatch.setenv("IRISTEACH_DATA", str(tmp_path / folder))
    assert frame(1, b"a").path().read_bytes() == b"a"
    with pytest.raises(InputError, match="IRISTEACH_DATA"):
        frame(2, b"b").path()
    assert not asked


def test_offline_the_stand_ins_keep_their_people(monkeypatch):
    monkeypatch.setattr(eyes, "_failures", [InputError("offline")])
    found = eyes.infrared_set.__wrapped__(each=1) + eyes.twice.__wrapped__(1)
    assert len({eye.person for eye in found}) == 13
    assert len({eye.credit for eye in found}) == 1
    assert found[0].credit != infrared.CREDIT
