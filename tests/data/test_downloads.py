import hashlib
import os
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from iristeach import InputError
from iristeach.data import closeups, downloads, infrared, portraits
from iristeach.tools.cli import main

CONTENT = b"stands in for a photograph"
SHA256 = hashlib.sha256(CONTENT).hexdigest()
posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")


class Handler(BaseHTTPRequestHandler):
    """Gives the server's ``replies`` in turn, and after them the file."""

    def do_GET(self):
        self.server.asked.append(self.path)
        status, headers, body = (self.server.replies or [(200, {}, CONTENT)]).pop(0)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A loopback server in place of the real hosts. Pauses are noted, and take no time."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        server.asked, server.replies, server.pauses = [], [], []
        server.file = downloads.Remote("inst/a.jpg", url + "inst/a.jpg", SHA256)
        portrait = portraits.Portrait("inst/a.jpg", "a", "london", "", "dev", SHA256, SHA256)
        monkeypatch.setattr(portraits, "catalogue", lambda: {"a": portrait})
        monkeypatch.setattr(portraits, "URL", url)
        monkeypatch.setattr(closeups, "URL", url)
        monkeypatch.setattr(infrared, "frames", lambda: ())
        monkeypatch.setattr(closeups, "SHA256", dict.fromkeys(closeups.NAMES, SHA256))
        monkeypatch.setattr(downloads, "CACHE", tmp_path / "Zoë")
        monkeypatch.setattr(downloads, "time", SimpleNamespace(sleep=server.pauses.append))
        monkeypatch.delenv("IRISTEACH_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def test_a_file_is_downloaded_once_and_again_only_if_damaged(host):
    path = downloads.fetch(host.file)
    assert downloads.fetch(host.file) == path
    assert host.asked == ["/inst/a.jpg"]
    path.write_bytes(b"")
    assert downloads.fetch(host.file).read_bytes() == CONTENT


def test_a_wrong_download_is_named_and_not_kept(host):
    host.replies = [(200, {}, b"<html>Please sign in")]
    with pytest.raises(InputError, match=r"a\.jpg: the download was corrupted"):
        downloads.fetch(host.file)
    assert not downloads.CACHE.exists()


@pytest.mark.parametrize(
    "reply",
    [
        (429, {}, b""),
        (503, {"Retry-After": "soon"}, b""),
        (403, {"Retry-After": 1}, b""),
        (200, {"Content-Length": len(CONTENT)}, CONTENT[:5]),
    ],
)
def test_a_passing_failure_is_tried_again(host, reply):
    host.replies = [reply, reply]
    assert downloads.fetch(host.file).read_bytes() == CONTENT
    assert len(host.asked) == 3


@pytest.mark.parametrize("as_date", [False, True])
def test_the_wait_that_the_host_asks_for_is_kept(host, as_date, capsys):
    wait = formatdate(time.time() + 61, usegmt=True) if as_date else 60
    host.replies = [(429, {"Retry-After": wait}, b"")]
    downloads.fetch(host.file)
    assert host.pauses == [pytest.approx(60, abs=10) if as_date else pytest.approx(60.5, abs=0.5)]
    assert "HTTP 429" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        ((429, {}, b""), "HTTP 429 Too Many Requests", downloads.TRIES_BUSY),
        ((429, {"Retry-After": 3600}, b""), "HTTP 429.*wait of 3600 s", 1),
        ((404, {}, b""), "HTTP 404 Not Found", 1),
    ],
)
def test_a_lasting_failure_is_named_by_its_status(host, reply, message, requests):
    host.replies = [reply] * 20
    with pytest.raises(InputError, match=rf"a\.jpg.*{message}.*IRISTEACH_DATA") as error:
        downloads.fetch(host.file)
    assert "connection" not in str(error.value)
    assert len(host.asked) == requests
    assert sum(host.pauses) < downloads.PATIENCE


def test_a_broken_connection_is_soon_given_up(host):
    host.replies = [(200, {"Content-Length": 99}, b"")] * 20
    with pytest.raises(InputError, match="Check the connection"):
        downloads.fetch(host.file)
    assert sum(host.pauses) < 2


def test_the_data_command_prepares_a_folder_for_a_room_with_no_network(host, tmp_path, monkeypatch):
    stick = tmp_path / "stick"
    assert main(["data", str(stick)]) == main(["data", str(stick)]) == 0
    monkeypatch.setenv("IRISTEACH_DATA", str(stick))
    assert downloads.fetch(closeups.file("ice")) == stick / "closeups/eye-ice.jpg"
    downloads.fetch(host.file).write_bytes(b"changed")
    with pytest.raises(InputError, match="damaged"):
        downloads.fetch(host.file)
    (stick / "inst/a.jpg").unlink()
    with pytest.raises(InputError, match=r"not in the folder.*iristeach data"):
        downloads.fetch(host.file)
    assert len(host.asked) == 6  # a portrait, its landmarks and four close-ups, once each


@posix
@pytest.mark.parametrize("umask", [0o022, 0o077])
def test_every_student_can_read_the_shared_folder(host, tmp_path, umask):
    tmp_path.chmod(0o700)
    before = os.umask(umask)
    try:
        main(["data", str(tmp_path / "course/data")])
    finally:
        os.umask(before)
    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in tmp_path.rglob("*")}
    assert modes == {(True, 0o755), (False, 0o644)}
    assert tmp_path.stat().st_mode & 0o777 == 0o700


@posix
def test_the_private_files_of_an_earlier_release_are_opened(host, tmp_path):
    path = tmp_path / "inst/a.jpg"
    path.parent.mkdir()
    path.write_bytes(CONTENT)
    path.chmod(0o600)
    downloads.share([host.file], tmp_path)
    assert path.stat().st_mode & 0o777 == 0o644
    assert not host.asked


def test_a_file_that_cannot_be_read_is_named_with_the_cure(host, tmp_path, monkeypatch):
    (tmp_path / "inst/a.jpg").mkdir(parents=True)  # which root cannot read either
    monkeypatch.setenv("IRISTEACH_DATA", str(tmp_path))
    with pytest.raises(InputError, match=r"a\.jpg: cannot be read.*iristeach data"):
        downloads.fetch(host.file)


def test_the_closeups_are_the_four_pictures():
    if not Path(os.environ.get("IRISTEACH_DATA", ""), "closeups").is_dir():
        pytest.skip("the close-ups are not at hand: run `iristeach data`")
    assert [closeups.image(name).shape[1] for name in closeups.NAMES] == [512, 260, 280, 512]
