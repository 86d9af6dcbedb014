about: Two residents in a flat of six rooms, for a week.
start: 2025-03-03 06:00
timezone: Europe/Copenhagen
duration: 7d

parameters:
  ada_pace: {default: 1.1, min: 0.3, max: 2, about: Ada's walking speed in m/s}
  ben_pace: {default: 0.8, min: 0.3, max: 2, about: Ben's walking speed in m/s}
  period: {default: 5s, min: 1s, max: 10min, about: Time between a room sensor's readings}

plan:
  tile: 0.5
  rooms:
    bedroom: {rect: [0, 0, 4.5, 4]}
    bath: {rect: [4.5, 0, 2.5, 4], material: brick}
    kitchen: {rect: [7, 0, 5, 3], open_to: living}
    living: {rect: [7, 3, 5, 5.5]}
    hall: {polygon: [[0, 4], [7, 4], [7, 8.5], [4.5, 8.5], [4.5, 5.5], [0, 5.5]]}
    study: {rect: [0, 5.5, 4.5, 3]}
  doors:
    bedroom_door: {at: [3.5, 4]}
    bath_door: {at: [5.5, 4]}
    living_door: {at: [7, 5], width: 1.4}
    study_door: {at: [3.5, 5.5]}
    front_door: {at: [5.5, 8.5]}
  windows:
    bedroom_window: {at: [2, 0], width: 1.6}
    kitchen_window: {at: [9.5, 0]}
    living_window: {at: [12, 6], width: 2.4}
    study_window: {at: [0, 7]}
  objects:
    ada_bed: {rect: [0, 1, 2, 1], interact: top}
    ben_bed: {rect: [0, 2, 2, 1], interact: top}
    wardrobe: {rect: [4, 0, 0.5, 1.5]}
    shower: {rect: [4.5, 0, 1, 1], interact: top}
    basin: {rect: [6.5, 2, 0.5, 1]}
    fridge: {rect: [7, 0, 1, 0.5]}
    sink: {rect: [9, 0, 1, 0.5]}
    stove: {rect: [11, 0, 1, 0.5]}
    table: {rect: [9.5, 2.5, 1.5, 1]}
    sofa: {rect: [8.5, 5.5, 2.5, 1], interact: top}
    shelves: {rect: [7, 6.5, 0.5, 2]}
    desk: {rect: [0.5, 8, 2, 0.5]}
    coats: {rect: [6.5, 7, 0.5, 1]}

sensors:
  bedroom_motion: {type: presence, rect: [2, 0, 2.5, 4], period: $period}
  bath_motion: {type: presence, room: bath, period: $period}
  kitchen_motion: {type: presence, room: kitchen, period: $period}
  living_motion: {type: presence, room: living, period: $period}
  study_motion: {type: presence, room: study, period: $period}
  hall_floor: {type: floor, room: hall, period: 1s}
  entrance: {type: presence, door: front_door, period: $period}
  ada_mat: {type: presence, object: ada_bed, period: 1min}
  ben_mat: {type: presence, object: ben_bed, period: 1min}
  near_stove: {type: proximity, object: stove, range: 1.5, period: $period}
  near_fridge: {type: proximity, object: fridge, range: 1, period: $period}
  shower_tap: {type: faucet, object: shower, flow: 0.15}
  basin_tap: {type: faucet, object: basin}
  sink_tap: {type: faucet, object: sink, flow: 0.1}
  toilet: {type: toilet, at: [6.75, 0.25], walkable: false}
  tv: {type: television, rect: [9, 8, 1.5, 0.5], interact: {rect: [8.5, 5.5, 2.5, 1]}}

script: habits.ail
people:
  ada: {speed: $ada_pace, at: ada_bed, script: ada.ail}
  ben: {speed: $ben_pace, at: ben_bed, script: ben.ail}
