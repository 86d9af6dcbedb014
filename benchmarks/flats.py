"""A block of flats with one resident each, for checks that need many people who live alone."""

FLATS_A_FLOOR = 20
#: Each with its rect, from the flat's corner. The room is 5 m by 4 m, with the bathroom beside.
FURNITURE = {
    "bed": (0, 1.5, 2, 1),
    "stove": (4, 1.5, 1, 0.5),
    "toilet": (6.5, 0, 0.5, 0.5),
    "shower": (6, 3, 1, 1),
}
COMFORTS = {
    "sofa": (0, 3.5, 1.5, 0.5),
    "tv": (0, 0, 1, 0.5),
    "table": (4, 3.5, 1, 0.5),
    "fridge": (4.5, 0, 0.5, 0.5),
    "sink": (4, 0, 0.5, 0.5),
    "kettle": (1.5, 0, 0.5, 0.5),
    "microwave": (2, 3.5, 0.5, 0.5),
    "washer": (5, 0, 0.5, 0.5),
}


def block(count, routine, furniture=FURNITURE, with_sensors=False):
    """The scenario, as a dict. The flats lie on both sides of a corridor on each floor."""
    rooms, doors, objects, stairs, sensors, people = {}, {"front": {"at": [0, 5.2]}}, {}, {}, {}, {}
    for number in range(count):
        floor, place = divmod(number, FLATS_A_FLOOR)
        x, y, on = 7 * (place // 2), 6 * (place % 2), {"floor": floor}
        if not place:
            rooms[f"corridor{floor}"] = {"rect": [0, 4, 7 * FLATS_A_FLOOR / 2, 2], **on}
        if floor and not place:
            stairs[f"stairs{floor}"] = {
                "at": [0.25 + floor % 2, 4.25],
                "floors": [floor - 1, floor],
            }
        rooms[f"room{number}"] = {"rect": [x, y, 5, 4], **on}
        rooms[f"bath{number}"] = {"rect": [x + 5, y, 2, 4], **on}
        doors[f"door{number}"] = {"at": [x + 3.25, 6 if y else 4], **on}
        doors[f"bath_door{number}"] = {"at": [x + 5, y + 2.75], **on}
        for kind, (left, top, *size) in furniture.items():
            rect = [x + left, y + top, *size]
            objects[f"{kind}{number}"] = {"rect": rect, "owner": f"{routine}{number}", **on}
        if with_sensors:
            for room in (f"room{number}", f"bath{number}"):
                sensors[f"{room}_motion"] = {"type": "motion", "room": room}
            sensors[f"contact{number}"] = {"type": "contact", "door": f"door{number}"}
            sensors[f"mat{number}"] = {"type": "pressure", "object": f"bed{number}"}
        people[f"{routine}{number}"] = {"at": f"bed{number}", "routine": routine}
    plan = {"rooms": rooms, "doors": doors, "objects": objects, "stairs": stairs}
    return {
        "start": "2025-03-03",
        "duration": "7d",
        "plan": plan,
        "sensors": sensors,
        "people": people,
    }
