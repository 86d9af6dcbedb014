format: 1
name: kept
timezone: UTC
start: "2020-01-01 00:00:00"
duration: 1min
seed: 1
plan:
  tile: 0.5
  path_noise: 3.0
  rooms:
    hall: {rect: [0.0, 0.0, 4.0, 3.0], floor: 0, material: drywall, open_to: []}
climate:
  outdoor:
    temperature: 9.0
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
  co2_per_person: 16.0
  rooms: {}
sensors:
  mat: {type: pressure, at: [3.0, 1.0], floor: 0, walkable: true, faults: [], on_change: true}
people:
  ada: {moves: [], speed: 1.0, speed_spread: 0.0, at: [1.0, 1.0], floor: 0, anomalies: [], drift: [], script: scenario-1-ada.ail}
mqtt:
  base: "dwellsim/{scenario}"
  topic: "{base}/sensors/{sensor}"
  payload: json
  qos: 1
  retain: false
  activities: true
  xes_base: dwellsim-xes
  delay: 0.0001s
  send: []
  outside: []
