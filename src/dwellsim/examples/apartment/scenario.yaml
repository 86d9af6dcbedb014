about: A retiree and an office worker in a flat with 43 sensors, for a week.
start: 2025-03-03 00:00
timezone: Europe/Copenhagen
duration: 7d

parameters:
  ada_pace: {default: 1.1, min: 0.3, max: 2, about: Ada's walking speed in m/s}
  ben_pace: {default: 0.8, min: 0.3, max: 2, about: Ben's walking speed in m/s}
  hold: {default: 2s, min: 0.1s, max: 10min, about: How long a motion sensor stays on}

metrics:
  motion_events: SELECT count(*) FROM readings WHERE property = 'motion' AND text = 'ON'
  peak_co2_ppm: SELECT max(value) FROM readings WHERE sensor = 'bedroom_co2'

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
    living_door: {at: [7, 5], width: 1.4, open: true}
    study_door: {at: [3.5, 5.5]}
    front_door: {at: [5.5, 8.5]}
  windows:
    bedroom_window: {at: [2, 0], width: 1.6}
    kitchen_window: {at: [9.5, 0]}
    living_window: {at: [12, 6], width: 2.4}
    study_window: {at: [0, 7]}
  # Routines find an object by its kind, and a bed's owner, in its name.
  objects:
    ada_bed: {rect: [0, 1, 2, 1], interact: top}
    ben_bed: {rect: [0, 2, 2, 1], interact: top}
    wardrobe: {rect: [4, 0, 0.5, 1.5]}
    shower: {rect: [4.5, 0, 1, 1], interact: top}
    basin: {rect: [6.5, 2, 0.5, 1]}
    toilet: {rect: [6.5, 0, 0.5, 0.5]}
    fridge: {rect: [7, 0, 1, 0.5]}
    sink: {rect: [9, 0, 1, 0.5]}
    kettle: {rect: [10, 0, 0.5, 0.5]}
    cabinet: {rect: [11.5, 1.5, 0.5, 1]}
    pills: {at: [8.25, 0.25]}
    stove: {rect: [11, 0, 1, 0.5]}
    table: {rect: [9.5, 2.5, 1.5, 1]}
    sofa: {rect: [8.5, 5.5, 2.5, 1], interact: top}
    tv: {rect: [9, 8, 1.5, 0.5], interact: {rect: [8.5, 5.5, 2.5, 1]}}
    shelves: {rect: [7, 6.5, 0.5, 2]}
    desk: {rect: [0.5, 8, 2, 0.5]}
    coats: {rect: [6.5, 7, 0.5, 1]}

sensors:
  bedroom_motion: {type: motion, room: bedroom, hold: $hold}
  bath_motion: {type: motion, room: bath, hold: $hold}
  kitchen_motion: {type: motion, room: kitchen, hold: $hold}
  stove_motion: {type: motion, at: [11.5, 0.75], range: 1.5, hold: $hold}
  table_motion: {type: motion, at: [10.25, 3], range: 1.5, hold: $hold}
  sofa_motion: {type: motion, at: [9.75, 8.4], facing: -90, range: 3.5, hold: $hold}
  hall_motion: {type: motion, at: [0.1, 4.75], facing: 0, angle: 60, range: 7, hold: $hold}
  entrance_motion: {type: motion, at: [5.5, 7.5], range: 2, hold: $hold}
  study_motion: {type: motion, room: study, hold: $hold}

  front_contact: {type: contact, door: front_door}
  bedroom_contact: {type: contact, door: bedroom_door}
  bath_contact: {type: contact, door: bath_door}
  window_contact: {type: contact, window: bedroom_window}
  fridge_contact: {type: contact, object: fridge}
  cabinet_contact: {type: contact, object: cabinet}
  wardrobe_contact: {type: contact, object: wardrobe}
  ada_mat: {type: pressure, object: ada_bed}
  ben_mat: {type: pressure, object: ben_bed}
  sofa_mat: {type: pressure, object: sofa}
  pills_tag: {type: item, object: pills}

  bedroom_light: {type: light, room: bedroom}
  bath_light: {type: light, room: bath}
  kitchen_light: {type: light, room: kitchen}
  living_light: {type: light, room: living}
  stove_switch: {type: switch, object: stove}
  tv_plug: {type: power, object: tv}
  kettle_plug: {type: power, object: kettle}
  mains: {type: power, period: 15min}
  shower_water: {type: water, object: shower}
  toilet_water: {type: water, object: toilet}
  basin_water: {type: water, object: basin}
  sink_water: {type: water, object: sink}

  bedroom_temperature: {type: temperature, room: bedroom}
  bath_temperature: {type: temperature, room: bath}
  kitchen_temperature: {type: temperature, room: kitchen, faults: [{type: dropout, every: 5d, lasts: 3h}]}
  living_temperature: {type: temperature, room: living}
  bath_humidity: {type: humidity, room: bath}
  kitchen_humidity: {type: humidity, room: kitchen}
  bedroom_co2: {type: co2, room: bedroom}
  living_co2: {type: co2, room: living}
  bedroom_lux: {type: illuminance, room: bedroom}
  kitchen_lux: {type: illuminance, room: kitchen}
  living_lux: {type: illuminance, room: living}

routines:
  commuter:
    like: office_worker
    activities:
      paperwork: {do: desk_work, start: [20:00, 20:45], lasts: [25min, 70min], days: [mon, wed, sun]}

people:
  ada: {speed: $ada_pace, at: ada_bed, routine: commuter}
  ben:
    speed: $ben_pace
    at: ben_bed
    routine: retiree
    anomalies:
      - {type: night_wandering, every: 12d}
      - {type: stove_left_on, every: 20d}
      - {type: skipped_meal, every: 9d}
