format: 1
name: café
about: A little of every layer, across the night on which the clocks go forward.
start: 2025-03-30 01:58
timezone: Europe/Copenhagen
duration: 4min
seed: 7
parameters:
  pace: {default: 1, min: 0.3, max: 2, about: Walking speed in m/s}
metrics:
  packets: SELECT count(*) FROM packets

plan:
  tile: 0.5
  rooms:
    hall: {rect: [0, 0, 6, 4]}
    køkken: {polygon: [[6, 0], [9, 0], [9, 4], [6, 4]], material: brick}
    loft: {rect: [0, 0, 6, 4], floor: 1}
  walls:
    - {from: [3, 0], to: [3, 1], material: glass}
  doors:
    inner: {at: [6, 2], open: true}
    way_out: {at: [0, 2]}
  windows:
    pane: {at: [4, 0], width: 1}
  stairs:
    main: {at: [0.25, 3.75], to: [0.25, 0.25], floors: [0, 1]}
  objects:
    bed: {rect: [3, 0, 2, 1], floor: 1, owner: ada}
    stove: {rect: [8.5, 0, 0.5, 0.5]}
climate: {initial: 19, outdoor: {temperature: 4}}

sensors:
  pir: &pir {type: motion, room: hall}
  pir2: {<<: *pir, room: køkken, faults: [{type: dropout, at: 3min, lasts: 30s}]}
  front: {type: contact, door: way_out}
  air: {type: temperature, room: hall, period: 1min, on_change: false}
  smoke: {type: smoke, room: køkken}
  tv: {type: television, at: [4, 3.9]}

people:
  ada: {speed: $pace, at: bed, script: ada.ail}
crowds:
  guest:
    count: 2
    in: hall
    on:
      closing: {movement: leave, after: "uniform(1s, 3s)"}

actuators:
  blind: {type: blind, window: pane}
nodes:
  blind:
    models:
      angles: {type: replay, file: angles.csv, column: angle}
      control: {type: servo_control, input: angles, speed: 600}
      servo: {type: servo_driver, input: control, pin: 18, works: blind}
mqtt:
  send:
    - {at: 10s, topic: cafe/closing, payload: now}

radios:
  router: {type: wifi, hub: true, at: [1, 1], outages: [{at: 2min, lasts: 30s}]}
  detector: {type: wifi, sensors: [pir, air]}
  phone: {type: wifi, carrier: guest}
alerts:
  closing: {topic: cafe/closing, to: phone}
simulators:
  fire: {type: fire, in: stove, at: 3min}

fleet:
  zones:
    denmark: {name: Denmark, latitude: 56, longitude: 10}
  spaces:
    town: {name: Århus, latitude: 56.15, longitude: 10.2}
  subspaces:
    station: {file: stations.geojson}
    under_way: {name: Under way}
  things:
    bike:
      count: 2
      via: under_way
      stay: exponential(40s)
      sensors:
        battery: {distribution: "normal(80, 5)", period: 1min}
