# The "Kyoto" testbed of the WSU CASAS smart home project, drawn after its sensor layout:
# D. Cook and M. Schmitter-Edgecombe, Assessing the quality of activities in a smart environment,
# Methods of Information in Medicine, 2009. The sensors have the names that its logs use.
# The layout has no scale, and shows only built-in furniture: lengths follow from the bathtub, and
# beds, desks and seats are guesses. `dwellsim learn` gives it the residents of a log.
about: Two residents in the CASAS Kyoto flat, with 51 ceiling motion sensors on two floors.
start: 2009-08-24 00:00
timezone: America/Los_Angeles
duration: 4d

plan:
  tile: 0.25
  rooms:
    living: {rect: [0, 0, 5.5, 4.25]}
    hall:
      polygon: [[1, 4.25], [2.25, 4.25], [2.25, 8.75], [0, 8.75], [0, 6.75], [1, 6.75]]
      open_to: [living, passage]
    hall_closet: {rect: [2.25, 4.25, 0.75, 2.25]}
    passage: {rect: [2.25, 6.5, 1.25, 0.75], open_to: kitchen}
    store: {rect: [2.25, 7.25, 1.25, 1.5]}
    kitchen:
      polygon: [[3, 4.25], [5.5, 4.25], [5.5, 7.75], [4.75, 7.75], [4.75, 8.75], [3.5, 8.75], [3.5, 6.5], [3, 6.5]]
    pantry: {rect: [4.75, 7.75, 0.75, 1]}
    landing:
      polygon: [[0, 4.25], [1.75, 4.25], [1.75, 3.5], [3.75, 3.5], [3.75, 5.25], [0, 5.25]]
      floor: 1
    north_bedroom: {rect: [0, 0, 2.75, 3.5], floor: 1}
    spare_room: {rect: [2.75, 0, 2.75, 3.5], floor: 1}
    south_bedroom: {rect: [1, 5.25, 2.75, 3.5], floor: 1}
    bathroom: {rect: [3.75, 4.25, 1.75, 3.5], floor: 1}
    lavatory: {rect: [3.75, 7.75, 1.75, 1], floor: 1}
  walls:
    - {from: [1, 6.75], to: [1, 7.5]}
  doors:
    front_door: {at: [1.5, 8.75]}
    back_door: {at: [4.3, 0]}
    kitchen_arch: {at: [4.25, 4.25], width: 1.1, open: true}
    closet_door: {at: [2.25, 5.4], width: 1.4}
    store_door: {at: [2.9, 7.25], width: 0.75}
    pantry_door: {at: [4.75, 8.25], width: 0.75}
    north_door: {at: [2.25, 3.5], floor: 1, width: 0.75}
    spare_door: {at: [3.25, 3.5], floor: 1, width: 0.75}
    south_door: {at: [3.25, 5.25], floor: 1, width: 0.75}
    bathroom_door: {at: [3.75, 4.75], floor: 1, width: 0.75}
    lavatory_door: {at: [4.25, 7.75], floor: 1, width: 0.75}
  windows:
    living_window: {at: [2.3, 0], width: 2.2}
    hall_window: {at: [0.5, 8.75], width: 0.5}
    kitchen_window: {at: [4.2, 8.75], width: 0.9}
    north_window: {at: [0.6, 0], floor: 1, width: 0.9}
    spare_window: {at: [4.9, 0], floor: 1, width: 0.9}
  stairs:
    stairs: {at: [0.6, 6.9], to: [0.6, 5.1], floors: [0, 1], length: 4}
  objects:
    sofa: {rect: [1.5, 1.5, 2, 0.75], walkable: true}
    tv: {rect: [2.25, 4, 1, 0.25], interact: {rect: [1.5, 1.5, 2, 0.75]}}
    table: {rect: [4.75, 1.25, 0.75, 1.25]}
    fridge: {rect: [3, 4.25, 0.75, 0.75]}
    microwave: {rect: [3, 5, 0.75, 1.5]}
    counter: {rect: [5, 4.25, 0.5, 0.75]}
    stove: {rect: [5, 5, 0.5, 0.5]}
    cupboard: {rect: [5, 5.5, 0.5, 0.75]}
    sink: {rect: [5, 6.25, 0.5, 0.75]}
    worktop: {rect: [5, 7, 0.5, 0.75]}
    north_bed: {rect: [0, 0, 1, 2], floor: 1, owner: R1}
    north_desk: {rect: [1.75, 0, 1, 0.25], floor: 1, owner: R1}
    south_bed: {rect: [2.75, 6.75, 1, 2], floor: 1, owner: R2}
    south_desk: {rect: [1, 5.25, 1.25, 0.5], floor: 1, owner: R2}
    basin: {rect: [5, 5, 0.5, 1.25], floor: 1}
    bathtub: {rect: [4.75, 6.25, 0.75, 1.5], floor: 1, interact: top}
    toilet: {rect: [4.75, 8, 0.75, 0.5], floor: 1}

sensors:
  M001: {type: motion, at: [1.6, 4.0], range: 0.8}
  M002: {type: motion, at: [0.7, 3.0], range: 0.8}
  M003: {type: motion, at: [0.7, 1.8], range: 0.8}
  M004: {type: motion, at: [0.7, 0.8], range: 0.8}
  M005: {type: motion, at: [2.0, 0.7], range: 0.8}
  M006: {type: motion, at: [2.0, 1.8], range: 0.8}
  M007: {type: motion, at: [2.0, 3.0], range: 0.8}
  M008: {type: motion, at: [2.9, 3.5], range: 0.8}
  M009: {type: motion, at: [3.3, 3.0], range: 0.8}
  M010: {type: motion, at: [3.3, 1.8], range: 0.8}
  M011: {type: motion, at: [3.3, 0.7], range: 0.8}
  M012: {type: motion, at: [4.7, 0.7], range: 0.8}
  M013: {type: motion, at: [4.7, 1.8], range: 0.8}
  M014: {type: motion, at: [4.7, 3.0], range: 0.8}
  M015: {type: motion, at: [4.3, 4.0], range: 0.8}
  M016: {type: motion, at: [4.3, 4.4], range: 0.8}
  M017: {type: motion, at: [4.3, 5.7], range: 0.8}
  M018: {type: motion, at: [4.3, 6.8], range: 0.8}
  M019: {type: motion, at: [2.9, 6.8], range: 0.8}
  M020: {type: motion, at: [2.9, 7.7], range: 0.8}
  M021: {type: motion, at: [1.6, 6.8], range: 0.8}
  M022: {type: motion, at: [1.7, 5.7], range: 0.8}
  M023: {type: motion, at: [1.6, 4.5], range: 0.8}
  M024: {type: motion, at: [1.6, 8.1], range: 0.8}
  M025: {type: motion, at: [0.5, 8.1], range: 0.8}
  M026: {type: motion, at: [0.6, 7.1], range: 0.8}
  M027: {type: motion, at: [0.7, 4.8], floor: 1, range: 0.8}
  M028: {type: motion, at: [2.1, 4.8], floor: 1, range: 0.8}
  M029: {type: motion, at: [3.3, 4.8], floor: 1, range: 0.8}
  M030: {type: motion, at: [3.3, 5.4], floor: 1, range: 0.8}
  M031: {type: motion, at: [1.7, 6.0], floor: 1, range: 0.8}
  M032: {type: motion, at: [1.7, 7.0], floor: 1, range: 0.8}
  M033: {type: motion, at: [1.7, 8.0], floor: 1, range: 0.8}
  M034: {type: motion, at: [2.9, 8.0], floor: 1, range: 0.8}
  M035: {type: motion, at: [3.0, 7.0], floor: 1, range: 0.8}
  M036: {type: motion, at: [2.9, 6.0], floor: 1, range: 0.8}
  M037: {type: motion, at: [4.0, 4.8], floor: 1, range: 0.8}
  M038: {type: motion, at: [4.3, 5.7], floor: 1, range: 0.8}
  M039: {type: motion, at: [4.3, 6.8], floor: 1, range: 0.8}
  M040: {type: motion, at: [4.3, 7.7], floor: 1, range: 0.8}
  M041: {type: motion, at: [4.3, 8.1], floor: 1, range: 0.8}
  M042: {type: motion, at: [3.3, 4.0], floor: 1, range: 0.8}
  M043: {type: motion, at: [2.1, 4.0], floor: 1, range: 0.8}
  M044: {type: motion, at: [2.2, 3.3], floor: 1, range: 0.8}
  M045: {type: motion, at: [0.8, 2.5], floor: 1, range: 0.8}
  M046: {type: motion, at: [0.8, 1.4], floor: 1, range: 0.8}
  M047: {type: motion, at: [0.8, 0.6], floor: 1, range: 0.8}
  M048: {type: motion, at: [2.1, 0.6], floor: 1, range: 0.8}
  M049: {type: motion, at: [2.1, 1.4], floor: 1, range: 0.8}
  M050: {type: motion, at: [2.1, 2.5], floor: 1, range: 0.8}
  M051: {type: motion, at: [4.3, 8.0], range: 0.8}

  D001: {type: contact, door: front_door}
  D002: {type: contact, door: back_door}
  D003: {type: contact, door: south_door}
  D004: {type: contact, door: north_door}
  D005: {type: contact, door: bathroom_door}
  D006: {type: contact, door: lavatory_door}
  D007: {type: contact, object: cupboard}
  D008: {type: contact, object: fridge}
  D009: {type: contact, object: fridge}
  D010: {type: contact, object: microwave}
  D011: {type: contact, door: pantry_door}
  D012: {type: contact, door: closet_door}
  D014: {type: contact, object: sink}
  D015: {type: contact, object: worktop}
  D016: {type: contact, object: counter}

people:
  R1: {at: north_bed, routine: office_worker}
  R2: {at: south_bed, routine: student}
