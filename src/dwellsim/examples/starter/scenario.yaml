about: A studio flat with one resident, for a day. The place to start your own.
start: 2025-03-03 06:00
timezone: Europe/Copenhagen

parameters:
  pace: {default: 0.9, min: 0.3, max: 2, about: Walking speed in m/s}

# Lengths are metres. x runs to the right and y down; a rect is [x, y, width, height].
plan:
  tile: 0.5
  rooms:
    living: {rect: [0, 0, 5, 4]}
    bath: {rect: [5, 0, 2, 4]}
  doors:
    bath_door: {at: [5, 2]}
  objects:
    bed: {rect: [0, 0, 2, 1], interact: top}
    sofa: {rect: [0, 3, 2, 1], interact: top}
    fridge: {rect: [4.5, 3.5, 0.5, 0.5]}
    sink: {rect: [6.5, 0, 0.5, 1]}

sensors:
  bed_mat: {type: presence, object: bed, period: 10min}
  living_floor: {type: floor, room: living, period: 1min}
  bath_entry: {type: presence, door: bath_door}
  tap: {type: faucet, object: sink}
  toilet: {type: toilet, at: [6.75, 3.75]}
  tv: {type: television, at: [3, 3.9], range: 2.5}

people:
  ada: {speed: $pace, at: bed, script: ada.ail}
