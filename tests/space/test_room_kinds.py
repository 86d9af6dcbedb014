"""What kind of room a room is."""

import pytest

import dwellsim
from dwellsim.space.room_kinds import room_kind


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("master_bedroom", "bedroom"),
        ("bath2", "bathroom"),
        ("bedroom_ensuite", "bathroom"),
        ("Living room", "living"),
        ("dining_room", "dining"),
        ("office_corridor", "hall"),
        ("kitchen", "kitchen"),
        ("east", "other"),
    ],
)
def test_the_last_known_word_of_a_name_gives_the_kind(name, kind):
    assert room_kind(name) == kind


def test_a_given_kind_wins_over_the_name_and_the_name_over_the_furniture():
    names = ["ada_room", "hall", "office", "east", "west"]
    rooms = {name: {"rect": [3 * n, 0, 3, 3]} for n, name in enumerate(names)}
    rooms["office"]["kind"], rooms["west"]["kind"] = "lounge", "sauna"
    objects = {"desk": [2, 2], "ada_bed": [1, 1], "sofa": [4, 1], "wc": [10, 1]}
    plan = {"rooms": rooms, "objects": {name: {"at": at} for name, at in objects.items()}}
    kinds = dwellsim.load({"duration": "1s", "plan": plan}).plan.room_kinds
    assert list(kinds) == ["bedroom", "hall", "living", "bathroom", "sauna"]
