"""The docs are fresh, their links lead somewhere, and their examples run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from docs.generate import pages
from tests.homes import linac_plan, write

ROOT = Path(__file__).parent.parent
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(name):
    text = PAGES[name].read_text(encoding="utf-8")
    return re.findall(r"^```(yaml|c|python|sh)\n(.*?)^```", text, re.M | re.S)


def test_the_reference_is_fresh():
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == pages()["reference.md"]


def test_the_published_schema_is_fresh():
    published = (ROOT / "docs/scenario.schema.json").read_text(encoding="utf-8")
    assert published == pages()["scenario.schema.json"], "run `make docs`"


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_to_a_file_and_heading(name):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[name].read_text(encoding="utf-8"))
    for file, anchor in links:
        target = PAGES[name].parent / (file or name)
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [heading.strip("`").lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name)])
def test_the_examples_on_a_page_run_in_an_empty_folder(name):
    """A block whose first line is a comment with a file name is saved under that name."""
    if name == "linac.md":
        linac_plan("A..")
        write("input.json", {"input": "agent(A){goto(2,0);}"})
        write("simulator.json", {"clock": "2020-01-01T00:00:00.000000000", "seed": None})
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for language, code in blocks(name):
        if file := re.match(r"(#|//) (\w+\.\w+)\n", code):
            write(file[2], code)
        elif not code.startswith("make"):
            program = [sys.executable] if language == "python" else ["sh", "-e"]
            done = subprocess.run([*program, "-c", code], env=environment, capture_output=True)
            assert done.returncode == 0, done.stderr.decode()
