"""Thousands of random edits in the real page, judged by the simulator's own loader.

To try others: DWELLSIM_EDITOR_SEEDS="2 3 4" pytest tests/studio/test_random_editing.py -s
The seed also chooses how the starting scenario is laid out.
"""

import json
import os
import re
from collections import Counter
from functools import cache

import pytest
import yaml

from dwellsim.core.errors import InputError, Problems
from dwellsim.core.textfiles.document import Document
from dwellsim.scenario.catalogues import catalogues
from dwellsim.scenario.keys import check_keys
from dwellsim.scenario.loading import load_draft
from dwellsim.scenario.parameters import resolve
from dwellsim.scenario.spec import ScenarioSpec
from tests.studio.plans import PlanEditor
from tests.studio.random_editor import WEIGHTS, RandomEditor

ACTIONS = 2_000
SEEDS = [int(seed) for seed in os.environ.get("DWELLSIM_EDITOR_SEEDS", "0").split()]
HOME = """# A house on two floors.
duration: 1h
parameters:
  depth: 3   # of the bedroom

plan:
  rooms:
    hall: {polygon: [[0, 0], [4, 0], [4, 3], [8, 3], [8, 6], [0, 6]], open_to: nook}
    bedroom: {rect: [4, 0, 4, $depth]}   # measured twice
    nook:
      rect: [0, 6, 2, 2]
      material: brick
    # Upstairs
    loft: {rect: [0, 3, 8, 3], floor: 1}
  walls:
    - {from: [2, 0], to: [2, 1]}
  doors:
    front: {at: [8, 4.5]}
    inner: {at: [5, 3]}
  windows:
    north: {at: [6, 0]}
  stairs:
    up: {at: [0.25, 5.25]}
  objects:
    bed: {rect: [6, 0, 2, 1], owner: ada}
    table: {rect: [1, 2, 1, 1]}
    desk: {rect: [5, 5, 2, 1], floor: 1}

climate:
  rooms: {bedroom: {}}
sensors:
  mat: {type: pressure, object: bed}
  reed: &contact {type: contact, door: front}
  reed_inner: {<<: *contact, door: inner}
  pir:
    type: motion
    at: [4.5, 0.5]
  warmth: {type: temperature, room: loft}
  watch: {type: wearable, wearer: ada}
actuators:
  shade: {type: blind, window: north}
things:
  stool: {at: hall}
people:
  ada: {at: bed, script: ada.ail}
  ben:
    at: [3.25, 4.25]
    script: |
      goto(desk);
      take(stool); goto(nook);
radios:
  hub: {type: wifi, hub: true, at: [3, 5]}
  link: {type: wifi, at: bedroom, sensors: [mat, reed]}
  phone: {type: wifi, carrier: ben}
alerts:
  opened: {when: {reed: OPEN}, to: phone}
until:
  empty: hall
"""
SCRIPT = "goto(table); wait(1min);  // breakfast\ngoto(bed);\n"
UNKNOWN = re.compile(r'there is no .* named "(.*?)"\.')
#: The page then often works with an old drawing from the server, and asks for fewer.
SLOW_CHECKS = """{
    const send = fetch, pause = () => new Promise(go => setTimeout(go, 1500));
    fetch = async (path, init) => (path.endsWith('/check') && await pause(), send(path, init));
}"""
KINDS = catalogues([])


def laid_out(seed):
    """As it is written above; all in blocks; all in brackets; as JSON; or with CRLF line ends."""
    data = yaml.safe_load(HOME)
    return [
        HOME,
        yaml.safe_dump(data, sort_keys=False),
        yaml.safe_dump(data, sort_keys=False, default_flow_style=True),
        json.dumps(data, indent=2),
        HOME.replace("\n", "\r\n"),
    ][seed % 5]


@cache
def unknown_names(file, text, script):
    """Each with its problem. Raises if a key is at fault; that things are misplaced is no fault."""
    document = Document(text, file.name)
    malformed = Problems(document.locate)
    resolve(document, {}, ScenarioSpec, malformed)
    spec, _ = check_keys(ScenarioSpec, document.data, KINDS, malformed)
    malformed.raise_any()
    # The loader stops at rooms that overlap. Set apart, they let it come to the names.
    rooms = {"spare": []} | {name: room.open_to for name, room in spec.plan.rooms.items()}
    apart = {name: {"rect": [n, 0, 1, 1], "open_to": rooms[name]} for n, name in enumerate(rooms)}
    for settings in ({}, {"plan.rooms": apart}):
        try:
            found = load_draft(file, text, settings=settings, kinds=KINDS)[1].error().problems
            break
        except InputError as error:
            found = error.problems
    named = [(match[1], each) for each in found if (match := UNKNOWN.search(each.message))]
    # It also says so of a window that lies wholly under another.
    return [(name, problem) for name, problem in named if name not in spec.plan.windows]


def is_in_a_script(problem, text):
    if problem.place.file.endswith(".ail") or "of the script" in problem.message:
        return True
    return ");" in text.split("\n")[problem.place.line - 1]


def test_the_judge_finds_a_name_that_is_gone_even_where_rooms_overlap(tmp_path):
    (tmp_path / "ada.ail").write_text(SCRIPT)
    overlapping = HOME.replace("[0, 6, 2, 2]", "[0, 5, 2, 2]")
    cases = [(overlapping, name) for name in ("nook", "front", "bed", "mat", "ada", "phone")]
    for text, name in [*cases, (HOME, "table")]:
        gone = text.replace(f"  {name}:", "  other:", 1)
        found = unknown_names(tmp_path / "scenario.yaml", gone, SCRIPT)
        assert {each for each, _ in found} == {name}


@pytest.mark.parametrize("seed", SEEDS)
def test_random_edits_leave_a_sound_file_and_can_all_be_undone(tab, seed):
    tab.page.set_viewport_size({"width": 900, "height": 600})  # which is quicker to draw
    tab.page.add_init_script(SLOW_CHECKS)
    plan = PlanEditor(tab, f"random {seed}", laid_out(seed), {"ada.ail": SCRIPT})
    file, script = plan.file, plan.file.with_name("ada.ail")
    editor = RandomEditor(plan, seed)
    start = before = file.read_bytes(), script.read_bytes()
    changes, deleted = Counter(), set()

    for n in range(ACTIONS):
        listed = editor.listed
        action = editor.act()
        now = file.read_bytes(), script.read_bytes()
        changes[action] += now != before
        deletes = action not in ("rename", "undo", "redo") and len(editor.listed) < len(listed)
        deleted |= set(listed) - set(editor.listed) if deletes else set()
        text = now[0].decode().replace("\r\n", "\n")
        for name, problem in unknown_names(file, text, now[1]):
            # A script is the user's to change, so it goes on naming what was deleted.
            deleted |= {name} if deletes else set()
            if not (name in deleted and is_in_a_script(problem, text)):
                pytest.fail(f"{n}, {action}: {problem}\n{before[0].decode()}\n---\n{text}")
        before = now

    print(f"{changes.total()} of {ACTIONS} actions changed the file: {dict(changes)}")
    assert changes.total() > ACTIONS / 2
    for action in WEIGHTS.keys() - {"copy", "change_floor", "type_value"}:
        assert changes[action] > ACTIONS / 200, action
    plan.canvas.focus()
    while tab.button("Undo").is_enabled():
        plan.press(*["Control+z"] * 20)
    plan.text()
    assert (file.read_bytes(), script.read_bytes()) == start
