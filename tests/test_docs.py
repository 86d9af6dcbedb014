"""The docs are fresh, their links lead somewhere, and their examples run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs.generate import pages
from tests.homes import linac_plan, write

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
INDEX = DOCS / "README.md"
PAGES = {
    page.relative_to(ROOT).as_posix(): page
    for page in [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
}


def blocks(name):
    text = PAGES[name].read_text(encoding="utf-8")
    return re.findall(r"^```(yaml|c|python|sh|csv)\n(.*?)^```", text, re.M | re.S)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def links(page):
    """The file and the anchor of each link that stays within the repository."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / (file or page.name)).resolve(), anchor) for file, anchor in found]


def anchors(page):
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_generated_pages_are_fresh():
    for name, text in pages().items():
        assert (DOCS / name).read_text(encoding="utf-8") == text, "run `make docs`"


def test_the_index_lists_every_page():
    listed = {file for file, _ in links(INDEX)}
    assert {page.resolve() for page in DOCS.rglob("*.md") if page != INDEX} - listed == set()


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_to_a_file_and_heading(name):
    for file, anchor in links(PAGES[name]):
        assert file.is_file()
        assert not anchor or anchor in anchors(file), f"{file.name} has no #{anchor}"


def test_every_page_that_the_code_names_exists():
    code = [file for kind in ("py", "cc", "yaml") for file in ROOT.glob(f"src/**/*.{kind}")]
    for file in [*code, *ROOT.glob("benchmarks/*.py")]:
        for page in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text(encoding="utf-8")):
            assert page in PAGES, file


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name)])
def test_the_examples_on_a_page_run_in_an_empty_folder(name, request):
    """A block whose first line is a comment with a file name is saved under that name.

    A `csv` block is what the last command before it prints. Samples that it links to are copied in.
    """
    if PAGES[name].name == "linac.md":
        linac_plan("A..")
        write("input.json", {"input": "agent(A){goto(2,0);}"})
        write("simulator.json", {"clock": "2020-01-01T00:00:00.000000000", "seed": None})
    for file, _ in links(PAGES[name]):
        if file.parent.name == "samples":
            shutil.copy(file, file.name)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    environment["PYTEST_PLUGINS"] = "dwellsim.testing.plugin"  # also with no entry point installed
    environment["IR_DATASETS_HOME"] = str(Path("ir_datasets").resolve())
    printed = ""
    for language, code in blocks(name):
        if language == "csv":
            shown = code.splitlines()
            assert shown and printed.splitlines()[-len(shown) :] == shown
        elif file := re.match(r"(#|//) (\w+\.\w+)\n", code):
            write(file[2], code)
        elif not code.startswith("make"):
            if code.startswith("from beir"):
                request.getfixturevalue("beir")
                environment["PYTHONPATH"] = os.environ["PYTHONPATH"]
            program = [sys.executable] if language == "python" else ["sh", "-e"]
            done = subprocess.run([*program, "-c", code], env=environment, capture_output=True)
            assert done.returncode == 0, (done.stdout + done.stderr).decode()
            printed = done.stdout.decode()
