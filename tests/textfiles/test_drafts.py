"""A new file or folder appears whole, and replaces nothing."""

import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from dwellsim.core.blocks import PageBlock
from dwellsim.core.errors import InputError, RunError
from dwellsim.core.textfiles import drafts
from dwellsim.core.textfiles.drafts import new_file, new_folder, write_new_files
from dwellsim.export.pages import write_page
from dwellsim.runs.writing import create_folder


def everything():
    return {str(p): p.read_text() if p.is_file() else None for p in Path().rglob("*")}


@pytest.fixture(params=["with hard links", "without, as on FAT"])
def any_disk(request, monkeypatch):
    def refuse(source, target):
        raise OSError(errno.EPERM, "Operation not permitted")

    if request.param.startswith("without"):
        monkeypatch.setattr(os, "link", refuse)


def test_of_two_who_write_one_file_the_first_to_finish_wins_and_the_other_fails(any_disk):
    with pytest.raises(InputError, match="out: this exists already"), new_file(Path("out")) as slow:
        slow.write_text("slow")
        with new_file(Path("out")) as quick:
            quick.write_text("quick")
        assert slow.read_text() == "slow"
    assert everything() == {"out": "quick"}


@pytest.mark.parametrize("made_before", [False, True])
def test_of_two_who_write_one_folder_nothing_of_the_second_is_in_it(made_before, any_disk):
    if made_before:
        Path("out").mkdir()
    with pytest.raises(RunError, match="out: this exists already"), new_folder(Path("out")) as slow:
        (slow / "slow").write_text("1")
        create_folder(Path("out"), "", {"quick/file": "2"})
    assert everything() == {"out": None, "out/quick": None, "out/quick/file": "2"}


def test_a_file_that_appears_in_place_of_a_folder_is_kept():
    with pytest.raises(RunError, match="exists already"), new_folder(Path("out")):
        Path("out").write_text("mine")
    assert everything() == {"out": "mine"}


def test_a_link_to_nowhere_is_not_followed():
    Path("out").symlink_to("elsewhere")
    with pytest.raises(InputError, match="exists already"):
        write_new_files(Path(), {"out": "ours"})
    assert os.listdir() == ["out"]


def test_several_files_come_all_or_none(monkeypatch, any_disk):
    fill = drafts.fill

    def fill_while_one_appears(*given):
        fill(*given)
        Path("b").write_text("mine")

    monkeypatch.setattr(drafts, "fill", fill_while_one_appears)
    with pytest.raises(InputError, match=r"^b: this exists already"):
        write_new_files(Path(), {"a": "ours", "b": "ours", "c": "ours"})
    assert everything() == {"b": "mine"}


def test_a_report_does_not_replace_a_file_that_appears_while_it_is_drawn():
    def blocks():
        Path("page.html").write_text("mine")
        yield PageBlock(about="ours")

    with pytest.raises(InputError, match="exists already"):
        write_page(Path("page.html"), "title", blocks())
    assert everything() == {"page.html": "mine"}


def test_a_full_disk_is_reported_with_the_file_and_leaves_nothing(monkeypatch):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(OSError, match=r"No space left on device: 'out/deep/file'"):
        create_folder(Path("out"), "", {"deep/file": "text"})
    assert everything() == {}


def test_a_file_may_have_the_longest_name_and_gets_the_usual_permissions():
    name = "é" * 127
    with new_file(Path(name)) as draft:
        draft.write_text("text")
    create_folder(Path("out"), "", {"open": "", "secret": ""}, private=["secret"])
    Path("file").touch()
    Path("folder").mkdir()
    paths = name, "out/open", "out", "out/secret", "file", "folder"
    *ours, file, folder = (stat.S_IMODE(os.stat(path).st_mode) for path in paths)
    assert ours == [file, file, folder, 0o600]


def test_the_current_folder_can_be_filled_if_it_is_empty():
    create_folder(Path(), "", {"a": "1"})
    assert everything() == {"a": "1"}


def test_a_forked_child_that_is_ended_leaves_its_parents_draft_alone():
    program = """
import os, signal
from pathlib import Path
from dwellsim.core.textfiles.drafts import new_file
with new_file(Path("out")) as draft:
    draft.write_text("whole")
    if not os.fork():
        signal.raise_signal(signal.SIGTERM)
    os.wait()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    assert everything() == {"out": "whole"}
