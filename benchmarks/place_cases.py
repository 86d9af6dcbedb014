"""The plans on which `place` is measured, besides the bundled examples."""

CLINIC = """\
duration: 10min
plan:
  rooms:
    lobby: {rect: [0, 0, 20, 24], material: concrete}
    corridor: {rect: [20, 10, 50, 4], material: brick}
    ward: {rect: [20, 0, 25, 10], material: concrete}
    xray: {rect: [45, 0, 25, 10], material: metal}
    store: {rect: [20, 14, 30, 10], material: concrete}
    lab: {rect: [50, 14, 20, 10], material: concrete}
    landing: {rect: [0, 0, 20, 24], floor: 1, material: concrete}
    offices: {rect: [20, 0, 20, 24], floor: 1, material: concrete}
  doors:
    d1: {at: [20, 12], width: 2, open: true}
    d2: {at: [30, 10]}
    d3: {at: [60, 10], material: metal}
    d4: {at: [30, 14]}
    d5: {at: [60, 14]}
    d6: {at: [20, 12], floor: 1}
  stairs:
    main: {at: [2.25, 2.25], to: [2.25, 8.25], floors: [0, 1]}
crowds:
  nurse: {count: 10, in: ward, movement: waypoint, to: [ward, xray, lab], pause: 1min, label: care}
  clerk: {count: 5, in: offices, movement: waypoint, to: [offices, lobby], pause: 2min, label: file}
propagation: {exponent: 2.5}
"""

CABIN = """\
duration: 1d
plan:
  tile: 1
  rooms:
    living: {rect: [0, 0, 5, 4]}
    bath: {rect: [5, 0, 2, 4]}
  doors:
    bath_door: {at: [5, 1.5]}
    front_door: {at: [0, 2.5]}
  objects:
    bed: {rect: [0, 0, 2, 1]}
    sofa: {rect: [0, 3, 1, 1]}
    stove: {rect: [3, 3, 1, 1]}
    fridge: {rect: [4, 3, 1, 1]}
    toilet: {rect: [6, 0, 1, 1]}
    shower: {rect: [6, 3, 1, 1]}
people:
  ada: {at: bed, routine: retiree}
"""

SHEDS = """\
duration: 3min
plan:
  tile: 5
  rooms:
    west: {rect: [0, 0, 15, 10], material: concrete}
    middle: {rect: [15, 0, 10, 10], material: metal}
    east: {rect: [25, 0, 15, 10], material: concrete}
  doors:
    d1: {at: [15, 2.5], material: metal}
    d2: {at: [25, 7.5]}
people:
  ada: {at: west, script: "wander(1min); goto(middle); wander(1min); goto(east); wander(5min);"}
  ben: {at: east, script: "wander(1h);"}
propagation: {exponent: 3.5}
"""

#: A crowd on 100 rooms, for the cost.
LARGE = (
    "duration: 10min\ncrowds:\n  staff: {count: 500, movement: waypoint, pause: 1min}\n"
    "plan:\n  rooms:\n"
    + "".join(
        f"    r{x}_{y}: {{rect: [{15 * x}, {12 * y}, 15, 12], material: brick}}\n"
        for x in range(10)
        for y in range(10)
    )
    + "  doors:\n"
    + "".join(
        f"    a{n}_{k}: {{at: [{15 * n}, {12 * k + 6}]}}\n"
        f"    b{n}_{k}: {{at: [{15 * k + 7}, {12 * n}]}}\n"
        for n in range(1, 10)
        for k in range(10)
    )
)

TEXTS = {"clinic": CLINIC, "cabin": CABIN, "sheds": SHEDS, "large": LARGE}
