about: Six nodes keep an office at 25 °C while people come and go, though a sensor may fail.
start: 2025-07-01 08:00
timezone: America/Toronto
duration: 8h

parameters:
  setpoint: {default: 25, min: 18, max: 30, about: In °C}
  step1: {default: 0, min: -50, max: 50, about: What is added to the first thermometer in °C}
  step2: {default: 0, min: -50, max: 50, about: To the second}
  step3: {default: 0, min: -50, max: 50, about: To the third}
  step_at: {default: 2h, about: When those steps begin}
  step_lasts: {default: 10min, about: How long they last}

plan:
  rooms:
    office: {rect: [0, 0, 6, 4]}
  doors:
    door: {at: [0, 3]}
  windows:
    window: {at: [3, 0], width: 2}
  objects:
    ada_computer: {rect: [1, 0.5, 1, 0.5]}
    ben_computer: {rect: [4, 0.5, 1, 0.5]}
    table: {rect: [2.5, 2.5, 1.5, 1]}
    kettle: {rect: [5.5, 3.5, 0.5, 0.5]}

# A hot day, with no heating.
climate: {initial: $setpoint, heating: 0, outdoor: {temperature: 28, seasonal: 0, spells: 0}}

sensors:
  T1: &thermometer
    type: temperature
    at: [0.5, 1.5]
    period: 1min
    threshold: 0
    faults: [&noise {type: noise, size: 0.05}, {type: bias, size: $step1, at: $step_at, lasts: $step_lasts}]
  T2:
    <<: *thermometer
    at: [3, 1.5]
    faults: [*noise, {type: bias, size: $step2, at: $step_at, lasts: $step_lasts}]
  T3:
    <<: *thermometer
    at: [5.5, 1.5]
    faults: [*noise, {type: bias, size: $step3, at: $step_at, lasts: $step_lasts}]
  CO2a: {type: co2, at: [1.5, 3.5], period: 1min, threshold: 0, faults: [{type: noise, size: 5}]}
  CO2b: {type: co2, at: [4.5, 3.5], period: 1min, threshold: 0, faults: [{type: noise, size: 5}]}
  # No node reads these. `room` is the true temperature.
  room: {type: temperature, room: office, period: 1min, on_change: false, threshold: 0}
  lux: {type: illuminance, room: office}
  motion: {type: motion, room: office}

actuators:
  cooler: {type: cooler, room: office, power: 2500}
  blind: {type: blind, window: window}

# Section 4 of Alavi Fazel and Wainer, Sensors 24(23), 7784 (2024).
nodes:
  t1:
    zone: office
    models:
      grove: {type: adc, input: T1, driver: grove, pin: 34, period: 10s}
      wrapper: &celsius {type: wrapper, input: grove, quantity: temperature, tolerance: 2}
      temperature: &agree {type: base, input: wrapper, rounds: 2}
  t2:
    zone: office
    models:
      grove: {type: adc, input: T2, driver: grove, pin: 34, period: 10s}
      wrapper: *celsius
      temperature: *agree
  t3:
    zone: office
    models:
      grove: {type: adc, input: T3, driver: grove, pin: 34, period: 10s}
      wrapper: *celsius
      temperature: *agree
  air:
    zone: office
    models:
      mhz19a: {type: adc, input: CO2a, driver: mhz19, pin: [17, 16], period: 10s}
      mhz19b: {type: adc, input: CO2b, driver: mhz19, pin: [26, 25], period: 10s}
      wrapper: {type: wrapper, input: [mhz19a, mhz19b], quantity: co2, tolerance: 50}
      co2: {type: base, input: wrapper}
  hvac:
    zone: office
    models:
      zone: {type: listener, quantity: temperature}
      pid:
        type: pid
        input: zone
        inputs: {setpoint: {topic: office/setpoint}}
        setpoint: $setpoint
        direction: lower
        kp: 2
        ki: 0.002
        timeout: 1min
      motor: {type: motor, input: pid, pin: 25, works: cooler}
  blind:
    models:
      control: {type: servo_control, input: {topic: office/blind/angle}}
      servo: {type: servo_driver, input: control, pin: 18, works: blind}

mqtt:
  send:
    - {at: 3s, topic: office/blind/angle, payload: 40}
    - {at: 9s, topic: office/blind/angle, payload: 0}
    - {at: 13s, topic: office/blind/angle, payload: 30}

people:
  ada: {at: door, script: "day(ada_computer, 20min);"}
  ben: {at: door, script: "day(ben_computer, 50min);"}

script: |
  macro(work, computer, time) {
    activity(work) { switch_on(computer); wait(time); switch_off(computer); }
  }
  macro(day, computer, late) {
    repeat {
      activity(away) { leave(); wait_until(08:05); wait(late); come_home(); }
      work(computer, normal(90min, 10min));
      activity(tea) {
        use(kettle) { switch_on(kettle); wait(2min); switch_off(kettle); }
        goto(table); wait(10min);
      }
      work(computer, normal(100min, 10min));
      activity(lunch) { leave(); wait(normal(45min, 5min)); come_home(); }
      work(computer, normal(150min, 15min));
    }
  }
