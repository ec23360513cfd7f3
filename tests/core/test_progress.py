import sys

import pytest

from iristeach.core import progress


@pytest.mark.parametrize(("terminal", "drawn"), [(True, True), (False, False)])
def test_a_short_run_draws_a_bar_only_on_a_terminal(monkeypatch, capsys, terminal, drawn):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert list(progress.progress_bar(range(9), "image")) == list(range(9))
    assert ("9/9" in capsys.readouterr().err) == drawn


def test_a_log_gets_one_state_a_minute(monkeypatch, capsys):
    now = [0]
    monkeypatch.setattr("tqdm.std.time", lambda: now[0])
    for _ in progress.progress_bar(range(600), "image"):
        now[0] += 1
    assert 10 <= capsys.readouterr().err.count("/600") <= 11
