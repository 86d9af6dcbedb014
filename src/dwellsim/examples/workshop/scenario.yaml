about: Three workers make brackets on shared machines for five days, and one has an accident.
start: 2025-03-03 06:00
timezone: Europe/Copenhagen
duration: 5d

parameters:
  accident: {default: 2025-03-05 10:20, about: When Jonas falls}

plan:
  rooms:
    store: {rect: [0, 0, 5, 6]}
    shop: {rect: [5, 0, 13, 10], material: concrete}
    canteen: {rect: [0, 6, 5, 4]}
  doors:
    store_door: {at: [5, 3], width: 2, open: true}
    canteen_door: {at: [5, 8]}
    gate: {at: [18, 8], width: 1.5}
  windows:
    north: {at: [11.5, 0], width: 8}
    canteen_window: {at: [0, 8]}
  objects:
    rack: {rect: [0, 0.5, 1, 4]}
    saw: {rect: [7, 0, 2, 1.5], power: 2200, standby: 10}
    drill: {rect: [11, 0, 1, 1], power: 1100}
    welder: {rect: [15, 0, 2, 2], power: 4500, standby: 40}
    bench: {rect: [10, 5, 3, 1]}
    pallet: {rect: [15, 4.5, 1.5, 1.5]}
    table: {rect: [1.5, 7.5, 2, 1]}
    kettle: {at: [0.25, 6.25]}
    first_aid: {at: [5.25, 6.25]}

climate:
  height: 4
  setpoint: 18
  heating: 120
  night: [16:00, 06:00]

sensors:
  store_motion: {type: motion, room: store}
  saw_motion: {type: motion, at: [8, 2], range: 2}
  drill_motion: {type: motion, at: [11.5, 1.5], range: 1.5}
  welder_motion: {type: motion, at: [16, 2], range: 2}
  bench_motion: {type: motion, at: [11.5, 5.5], range: 2.5}
  canteen_motion: {type: motion, room: canteen}
  gate_contact: {type: contact, door: gate}
  first_aid_tag: {type: item, object: first_aid}
  saw_power: {type: power, object: saw}
  drill_power: {type: power, object: drill}
  welder_power: {type: power, object: welder}
  shop_light: {type: light, room: shop}
  shop_temperature: {type: temperature, room: shop}
  shop_co2: {type: co2, room: shop, faults: [{type: drift, at: 2d, size: 40}]}
  canteen_co2: {type: co2, room: canteen}

script: work.ail
people:
  mia: {speed: 1.3, at: gate}
  noor: {speed: 1.2, at: gate}
  jonas: {speed: 1.1, at: gate, anomalies: [{type: fall, at: $accident, lasts: 25min}]}
