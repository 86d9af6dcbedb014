about: Six residents and their staff on three floors. A fall's alarm goes by radio to a nurse, who comes.
start: 2025-01-13 06:00
timezone: Europe/Copenhagen
duration: 7d

parameters:
  fall_at: {default: 3h, about: When Ada falls}
  radio_cut: {default: 0s, about: For how long the sensors' radio is off from that moment}
  setpoint: {default: 22, min: 18, max: 26, about: Of the lounge in °C}
  bias: {default: 6, min: -50, max: 50, about: What one of its thermometers adds from the second day}

plan:
  rooms:
    hall: {rect: [0, 5, 16, 2]}
    lounge: {rect: [0, 0, 8, 5]}
    dining: {rect: [8, 0, 8, 5]}
    office: {rect: [0, 7, 5, 3]}
    store: {rect: [5, 7, 4, 3], material: brick}
    kitchen: {rect: [9, 7, 7, 3]}
    corridor1: {rect: [0, 5, 16, 2], floor: 1}
    ada_room: {rect: [0, 0, 4, 5], floor: 1}
    cy_room: {rect: [4, 0, 4, 5], floor: 1}
    eve_room: {rect: [8, 0, 4, 5], floor: 1}
    bath1: {rect: [12, 0, 4, 5], floor: 1, material: brick}
    corridor2: {rect: [0, 5, 16, 2], floor: 2}
    ben_room: {rect: [0, 0, 4, 5], floor: 2}
    dan_room: {rect: [4, 0, 4, 5], floor: 2}
    fay_room: {rect: [8, 0, 4, 5], floor: 2}
    bath2: {rect: [12, 0, 4, 5], floor: 2, material: brick}
  doors:
    front_door: {at: [0, 6]}
    lounge_door: {at: [6.5, 5], width: 1.2}
    dining_door: {at: [9.5, 5], width: 1.2}
    office_door: {at: [3.5, 7], open: true}
    store_door: {at: [7, 7]}
    kitchen_door: {at: [10.5, 7]}
    ada_door: {at: [3, 5], floor: 1}
    cy_door: {at: [7, 5], floor: 1}
    eve_door: {at: [11, 5], floor: 1}
    bath1_door: {at: [13, 5], floor: 1}
    ben_door: {at: [3, 5], floor: 2}
    dan_door: {at: [7, 5], floor: 2}
    fay_door: {at: [11, 5], floor: 2}
    bath2_door: {at: [13, 5], floor: 2}
  windows:
    lounge_window: {at: [4, 0], width: 3}
    dining_window: {at: [12, 0], width: 3}
  stairs:
    lower: {at: [15.75, 6.75], to: [15.75, 6.75], floors: [0, 1]}
    upper: {at: [15.75, 5.25], to: [15.75, 5.25], floors: [1, 2]}
  objects:
    tv: {rect: [0, 1.5, 0.5, 1.5]}
    sofa1: {rect: [1.5, 0.5, 2.5, 0.5]}
    sofa2: {rect: [4.5, 1, 0.5, 2.5]}
    sofa3: {rect: [1.5, 4, 2.5, 0.5]}
    table: {rect: [10.5, 1.5, 4, 1.5]}
    desk: {rect: [0.5, 9, 2, 1]}
    shelf: {rect: [5, 9.5, 2, 0.5]}
    stove: {rect: [15, 9.5, 1, 0.5]}
    sink: {rect: [13, 9.5, 1, 0.5]}
    fridge: {rect: [11, 9.5, 1, 0.5]}
    ada_bed: {rect: [0, 0.5, 2, 1], floor: 1}
    cy_bed: {rect: [4, 0.5, 2, 1], floor: 1}
    eve_bed: {rect: [8, 0.5, 2, 1], floor: 1}
    toilet1: {rect: [15.5, 3, 0.5, 0.5], floor: 1}
    basin1: {rect: [12, 2, 0.5, 1], floor: 1}
    shower1: {rect: [14.5, 0, 1.5, 1.5], floor: 1, interact: top}
    ben_bed: {rect: [0, 0.5, 2, 1], floor: 2}
    dan_bed: {rect: [4, 0.5, 2, 1], floor: 2}
    fay_bed: {rect: [8, 0.5, 2, 1], floor: 2}
    toilet2: {rect: [15.5, 3, 0.5, 0.5], floor: 2}
    basin2: {rect: [12, 2, 0.5, 1], floor: 2}
    shower2: {rect: [14.5, 0, 1.5, 1.5], floor: 2, interact: top}

routines:
  resident:
    like: retiree
    without: [shopping, clean, drink, wash_dishes, take_medicine, air_bedroom]
    activities:
      shower: {chance: 0.5}
      breakfast: {do: dine, start: [07:50, 08:20], lasts: [20min, 35min]}
      lunch: {do: dine, start: [12:00, 12:20]}
      walk: {chance: 0.4}
      dinner: {do: dine, start: [17:40, 18:00], lasts: [30min, 50min]}

script: care.ail
people:
  ada:
    <<: &resident {routine: resident, speed: 0.6, speed_spread: 0.1}
    at: ada_bed
    anomalies: [{type: fall, at: $fall_at, lasts: 2h}]
  ben: {<<: *resident, at: ben_bed, anomalies: [{type: night_wandering, every: 3d}]}
  cy: {<<: *resident, at: cy_bed}
  dan: {<<: *resident, at: dan_bed, speed: 0.45, anomalies: [{type: fall, every: 14d, lasts: 2h}]}
  eve: {<<: *resident, at: eve_bed, anomalies: [{type: skipped_meal, every: 4d}]}
  fay: {<<: *resident, at: fay_bed}
  day_nurse: {at: office, speed: 1.2}
  late_nurse: {at: office, speed: 1.2}
  night_nurse: {at: office, speed: 1.2}
  cook: {at: kitchen, speed: 1.1}

things:
  wheelchair:
    count: 2
    at: store
    description: A folding wheelchair.
    characteristics: {load: 130 kg}
  hoist: {at: store, description: A mobile hoist with a sling., keywords: [lifter]}
  trolley: {at: office, category: medicine trolley, description: The locked medicine trolley.}
  monitor: {at: desk, category: blood pressure monitor, keywords: [cuff, vital signs]}

sensors:
  ada_pendant: {type: wearable, wearer: ada}
  ben_pendant: {type: wearable, wearer: ben}
  cy_pendant: {type: wearable, wearer: cy, faults: [{type: false_trigger, every: 2d}]}
  dan_pendant: {type: wearable, wearer: dan}
  eve_pendant: {type: wearable, wearer: eve}
  fay_pendant: {type: wearable, wearer: fay}
  ada_mat: {type: pressure, object: ada_bed}
  ben_mat: {type: pressure, object: ben_bed, faults: [{type: stuck, at: 3d, lasts: 12h}]}
  cy_mat: {type: pressure, object: cy_bed}
  dan_mat: {type: pressure, object: dan_bed}
  eve_mat: {type: pressure, object: eve_bed}
  fay_mat: {type: pressure, object: fay_bed}
  hall_motion: &motion {type: motion, room: hall, hold: 30s}
  lounge_motion: {<<: *motion, room: lounge}
  dining_motion: {<<: *motion, room: dining}
  corridor1_motion: {<<: *motion, room: corridor1, faults: [{type: false_trigger, every: 8h}]}
  corridor2_motion: {<<: *motion, room: corridor2, faults: [{type: dropout, every: 2d, lasts: 2h}]}
  bath1_motion: {<<: *motion, room: bath1}
  bath2_motion: {<<: *motion, room: bath2}
  front_contact: {type: contact, door: front_door, faults: [{type: clock_skew, size: 2}]}
  stove_power: {type: power, object: stove}
  lounge_co2: {type: co2, room: lounge, period: 5min, faults: [{type: noise, size: 10}]}
  T1: &thermometer
    type: temperature
    at: [1, 0.5]
    period: 10min
    phase: 0s   # a second before its node polls it
    on_change: false
    faults: [&noise {type: noise, size: 0.05}]
  T2: {<<: *thermometer, at: [7, 0.5]}
  T3: {<<: *thermometer, at: [5, 4.5], faults: [*noise, {type: bias, size: $bias, at: 1d}]}
  # No node reads this one. It is the true temperature.
  lounge_temperature: {type: temperature, room: lounge, noise: 0, resolution: 0.01}

actuators:
  radiator: {type: heater, room: lounge, power: 3000}
  fan: {type: fan, room: lounge}

# Three nodes agree on the lounge's temperature, though one of them may be wrong.
nodes:
  t1:
    zone: lounge
    models:
      adc: &adc {type: adc, input: T1, period: 10min, phase: 1s}
      wrapper: &celsius {type: wrapper, input: adc, quantity: temperature, tolerance: 0.5}
      temperature: &agree {type: base, input: wrapper, rounds: 1}
  t2: {zone: lounge, models: {adc: {<<: *adc, input: T2}, wrapper: *celsius, temperature: *agree}}
  t3: {zone: lounge, models: {adc: {<<: *adc, input: T3}, wrapper: *celsius, temperature: *agree}}
  heating:
    zone: lounge
    models:
      zone: {type: listener, quantity: temperature}
      pid: {type: pid, input: zone, setpoint: $setpoint, kp: 0.3, ki: 0.0001, timeout: 30min}
      valve: {type: motor, input: pid, pin: 25, works: radiator}

radios:
  coordinator0: &coordinator
    type: 802.15.4
    hub: true
    at: hall
    channel: 25
    outages: [{at: $fall_at, lasts: $radio_cut}]
  coordinator1: {<<: *coordinator, at: corridor1}
  coordinator2: {<<: *coordinator, at: corridor2}
  pendant:
    type: 802.15.4
    sensors: [ada_pendant, ben_pendant, cy_pendant, dan_pendant, eve_pendant, fay_pendant]
    resend: 10s
    battery: 230
  mote: {type: 802.15.4, sensors: all, battery: 2400}
  # Each thermometer is wired to its node.
  probes: {type: wired, sensors: [T1, T2, T3]}
  t1_radio: {type: wifi, node: t1, at: T1}
  t2_radio: {type: wifi, node: t2, at: T2}
  t3_radio: {type: wifi, node: t3, at: T3}
  ap0: {type: wifi, hub: true, at: hall, channel: 1}
  ap1: {type: wifi, hub: true, at: corridor1, channel: 6}
  ap2: {type: wifi, hub: true, at: corridor2, channel: 11}
  day_phone: {type: wifi, carrier: day_nurse}
  late_phone: {type: wifi, carrier: late_nurse}
  night_phone: {type: wifi, carrier: night_nurse}
  store_gateway: {type: ble, hub: true, at: store, scan: 10min}
  tag: {type: ble, carrier: wheelchair, send: {every: 5min}, battery: 230}

alerts:
  fall_alarm:
    when: {ada_pendant: ALARM, ben_pendant: ALARM, cy_pendant: ALARM,
           dan_pendant: ALARM, eve_pendant: ALARM, fay_pendant: ALARM}
    to: [day_phone, late_phone, night_phone]
    in_turn: true
    again: true

metrics:
  nurse_comes_after_s:
    about: Ada's wait for a nurse
    sql: >-
      SELECT epoch(min(a.start_time) - min(f.start_time))
      FROM incidents f JOIN activities a ON a.activity = 'attend' AND a.start_time > f.start_time
      WHERE f.kind = 'fall' AND f.subject = 'ada'
  lounge_off_setpoint_c:
    about: The lounge's mean distance from its setpoint, in °C
    sql: >-
      SELECT avg(abs(r.value - s.value)) FROM readings r
      ASOF JOIN (FROM signals WHERE model = 'heating.pid' AND port = 'target') s ON r.time >= s.time
      WHERE r.sensor = 'lounge_temperature'

forecast:
  horizon: 1h
  interval: 1h
  copies: 6
  patterns:
    stuffy:
      reading: {lounge_co2: {above: 1500}}
      countermeasure: {topic: "{base}/actuators/fan/set", payload: 1}
      all_clear: {topic: "{base}/actuators/fan/set", payload: 0}
