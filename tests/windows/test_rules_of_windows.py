"""What dwellsim does differently on Windows, with the system's behaviour played by the tests."""

import os
import selectors
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

import dwellsim
from dwellsim.core import system
from dwellsim.core.specs.calendar import from_unix_time
from dwellsim.core.textfiles.drafts import replacing
from dwellsim.core.textfiles.names import safe_name
from dwellsim.live import connections


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(system, "WINDOWS", True)


def test_a_command_keeps_its_backslashes_and_is_quoted_for_cmd(windows):
    command = r'"C:\Program Files\Python\python.exe" C:\sims\o' + "'" + r"neill.py #1"
    words = [r"C:\Program Files\Python\python.exe", r"C:\sims\o'neill.py", "#1"]
    assert system.split_command(command) == words
    assert system.split_command(system.join_command(words)) == words
    assert system.join_command([r"C:\py.exe", "dwellsim[learn]"]) == r'C:\py.exe "dwellsim[learn]"'


def test_a_file_is_replaced_once_its_reader_has_let_go(windows, monkeypatch):
    refusals, replace = [PermissionError(13, "Access is denied")] * 3, os.replace

    def replace_unless_open(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_unless_open)
    with replacing(Path("run.json")) as draft:
        draft.write_bytes(b"new")
    assert Path("run.json").read_bytes() == b"new" and not refusals


def test_no_file_is_named_after_a_device():
    names = ["CON", "aux", "nul.", "Com1", "lpt9", "console", "com10"]
    safe = ["CON_", "aux_", "nul_", "Com1_", "lpt9_", "console", "com10"]
    assert [safe_name(name) for name in names] == safe


def test_a_time_before_1970_is_read():
    london = ZoneInfo("Europe/London")  # an hour ahead of UTC all through 1969
    assert from_unix_time(-86_400, london) == datetime(1969, 12, 31, 1, tzinfo=london)


def test_a_lost_broker_is_waited_for_without_selecting_on_no_socket(mosquitto, monkeypatch):
    class AsOnWindows(selectors.SelectSelector):
        def select(self, timeout=None):
            if not self.get_map():
                raise OSError(10022, "An invalid argument was supplied")
            return super().select(timeout)

    monkeypatch.setattr(selectors, "DefaultSelector", AsOnWindows)
    monkeypatch.setattr(connections, "PATIENCE_S", 0.3)
    broker = mosquitto()
    link = dwellsim.Mqtt(broker.url, notify=lambda sentence: broker.stop())
    with pytest.raises(dwellsim.RunError, match="has been gone"):
        dwellsim.run("starter", duration="1h", link=link)
