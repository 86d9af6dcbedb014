format: 1
name: café
about: "A little of every layer, across the night on which the clocks go forward."
timezone: "Europe/Copenhagen"
start: "2025-03-30 01:58:00"
duration: 4min
seed: 7
plan:
  tile: 0.5
  path_noise: 3.0
  rooms:
    hall: {rect: [0.0, 0.0, 6.0, 4.0], floor: 0, material: drywall, open_to: []}
    køkken: {polygon: [[6.0, 0.0], [9.0, 0.0], [9.0, 4.0], [6.0, 4.0]], floor: 0, material: brick, open_to: []}
    loft: {rect: [0.0, 0.0, 6.0, 4.0], floor: 1, material: drywall, open_to: []}
  walls:
  - {from: [3.0, 0.0], to: [3.0, 1.0], floor: 0, material: glass}
  doors:
    inner: {at: [6.0, 2.0], floor: 0, material: wood, open: true}
    way_out: {at: [0.0, 2.0], floor: 0, material: wood, open: false}
  windows:
    pane: {at: [4.0, 0.0], floor: 0, width: 1.0, material: glass, open: false}
  stairs:
    main: {at: [0.25, 3.75], to: [0.25, 0.25], floors: [0, 1], width: 1.2}
  objects:
    bed: {rect: [3.0, 0.0, 2.0, 1.0], floor: 1, walkable: false, owner: ada}
    stove: {rect: [8.5, 0.0, 0.5, 0.5], floor: 0, walkable: false}
climate:
  outdoor:
    temperature: 4.0
    seasonal: 8.0
    daily: 3.0
    spells: 3.0
    humidity: 80.0
    co2: 420.0
    rain: 0.12
  air_changes: 0.6
  height: 2.5
  heat_capacity: 80.0
  wall_u: 0.4
  window_u: 1.6
  heating: 70.0
  setpoint: 21.0
  setback: 3.0
  night:
  - "22:30"
  - "06:00"
  initial: 19.0
  co2_per_person: 16.0
  rooms: {}
sensors:
  pir: {type: motion, floor: 0, walkable: true, room: hall, faults: [], on_change: true, hold: 2s, hold_spread: 0.0, sensitivity: 0.85}
  pir2: {type: motion, floor: 0, walkable: true, room: køkken, faults: [{at: 3min, lasts: 30s, type: dropout, offset: 0.0}], on_change: true, hold: 2s, hold_spread: 0.0, sensitivity: 0.85}
  front: {type: contact, floor: 0, walkable: true, door: way_out, faults: [], on_change: true}
  air: {type: temperature, floor: 0, walkable: true, room: hall, faults: [], period: 1min, on_change: false, threshold: 0.3}
  smoke: {type: smoke, floor: 0, walkable: true, room: køkken, faults: []}
  tv: {type: television, at: [4.0, 3.9], floor: 0, walkable: true, faults: []}
people:
  ada: {moves: [], speed: 1.0, speed_spread: 0.0, at: bed, floor: 0, anomalies: [], drift: [], script: scenario-1-ada.ail}
crowds:
  guest: {movement: stand, to: [], after: 0s, pause: 0s, guided: false, count: 2, in: [hall], on: {closing: {movement: leave, to: [], after: "uniform(1s, 3s)", pause: 0s, guided: false, tell: 0.0}}, members: {}}
actuators:
  blind: {type: blind, window: pane}
nodes:
  blind:
    models:
      angles: {type: replay, input: [], inputs: {}, works: [], retain: false, log: true, file: scenario-input-1.csv, column: angle, values: []}
      control: {type: servo_control, input: [angles], inputs: {}, works: [], retain: false, log: true, speed: 600.0, initial: 0.0}
      servo: {type: servo_driver, input: [control], inputs: {}, works: [blind], retain: false, log: true, pin: 18}
    faults: []
mqtt:
  base: "dwellsim/{scenario}"
  topic: "{base}/sensors/{sensor}"
  payload: json
  qos: 1
  retain: false
  activities: true
  xes_base: dwellsim-xes
  delay: 0.0001s
  send:
  - at: 10s
    topic: "cafe/closing"
    payload: now
    retain: false
  outside: []
radios:
  router: {type: wifi, hub: true, at: [1.0, 1.0], floor: 0, share: 1.0, sensors: [], outages: [{at: 2min, lasts: 30s}]}
  detector: {type: wifi, hub: false, floor: 0, share: 1.0, sensors: [pir, air], outages: []}
  phone: {type: wifi, hub: false, floor: 0, carrier: guest, share: 1.0, sensors: [], outages: []}
propagation:
  exponent: 2.0
  shadowing: 3.0
  obstructed_shadowing: 8.0
  fading: true
alerts:
  closing: {when: {}, topic: "cafe/closing", to: [phone], repeat: 2s, lasts: 10min, again: false}
simulators:
  fire: {type: fire, in: stove, at: 3min, flames: 0.02, smoke: 0.3, pace: 0.5, door_holds_flames: 20min, door_holds_smoke: 5min}
fleet:
  zones:
    denmark:
      name:
      - Denmark
      description: []
      keywords: []
      characteristics: {}
      latitude: 56.0
      longitude: 10.0
      sensors: {}
  spaces:
    town:
      name:
      - Århus
      description: []
      keywords: []
      characteristics: {}
      latitude: 56.15
      longitude: 10.2
      sensors: {}
  subspaces:
    station:
      name: []
      description: []
      keywords: []
      characteristics: {}
      sensors: {}
      file: scenario-input-2.geojson
      stops: []
      length: 6
    under_way:
      name:
      - Under way
      description: []
      keywords: []
      characteristics: {}
      sensors: {}
      stops: []
      length: 6
  things:
    bike:
      name: []
      description: []
      keywords: []
      characteristics: {}
      count: 2
      in: []
      via: under_way
      movement: uniform
      reach: 1500.0
      stay: "exponential(40s)"
      retry: "exponential(10s)"
      leg: "exponential(200s)"
      offline: "exponential(200s)"
      disconnect: 0.1
      reconnect: 0.2
      sensors:
        battery:
          name: []
          description: []
          keywords: []
          characteristics: {}
          distribution: "normal(80, 5)"
          fuses: []
          by: mean
          period: 1min
          first_sample: 1s
          prediction: last
          failure: 0.01
          fails_after: "exponential(200s)"
          repair: "exponential(1000s)"
          after: 0s
  words: {}
metrics:
  packets: {sql: "SELECT count(*) FROM packets"}
