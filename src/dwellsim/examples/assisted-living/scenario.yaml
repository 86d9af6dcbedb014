name: assisted-living
about: Medical devices and medicines move round an older person's home, as in WoTSim's scenario C.
start: 2025-05-05 00:00
timezone: Europe/Madrid
duration: 24h
parameters:
  stay: {default: exponential(500s), about: How long a thing lies in one place}

fleet:
  zones:
    house:
      name: Assisted-living house
      description: The home of an older person who lives alone, with connected medical things.
      feature_class: S
      feature_code: HSE
      latitude: 37.177
      longitude: -3.599
      elevation: 690
      contact: {name: Home care service, role: carer, email: care@example.org}
  spaces:
    room:
      count: 10
      radius: 12
      name: [Kitchen, Living room, Bedroom, Bathroom, Hall, Dining room, Study, Guest room, Pantry, Terrace]
      description: A room of the house.
  subspaces:
    shelf: {count: 10, in: room, radius: 2, seats: 4, name: "{place} shelf"}
    drawer: {count: 10, in: room, radius: 2, seats: 3, name: "{place} drawer"}
    table: {count: 10, in: room, radius: 2, seats: 5, name: "{place} table"}
  things:
    glucometer:
      count: 2
      stay: $stay
      description: "A {colour} portable meter of blood glucose."
      keywords: [diabetes, blood sugar]
      characteristics: &device {colour: "{colour}", make: "{make}", year: "{2019..2025}"}
      sensors:
        glucose: {unit: mg/dL, distribution: "lognormal(125, 35)", min: 40, max: 400, decimals: 0, correlation: 2h}
        strips: {unit: strips, max: 50, falls: 4, decimals: 0}
        battery: &battery {unit: "%", max: 100, falls: 6, decimals: 0}
    insulin:
      count: 4
      stay: $stay
      name: "Insulin pen {n}"
      description: A pen of insulin with a smart label.
      keywords: [diabetes, medicine]
      characteristics: {strength: 100 units/mL}
      sensors:
        quantity: {unit: units, max: 300, falls: 20, decimals: 0}
        expiry: {description: The days until it expires., unit: days, max: 28, falls: 1, decimals: 0}
        temperature: &temperature {unit: °C, distribution: "normal(21, 1)", min: 0, max: 40, decimals: 1, correlation: 1h, daily: {amplitude: 1.5}}
    ecg:
      count: 2
      stay: $stay
      name: "Portable ECG {n}"
      description: A portable recorder of the heart's rhythm.
      characteristics: *device
      sensors:
        heart_rate: &pulse {unit: 1/min, distribution: "normal(72, 9)", min: 35, max: 180, decimals: 0, correlation: 10min}
        irregular: {distribution: bernoulli(0.02)}
        battery: *battery
    pressure_monitor:
      count: 3
      stay: $stay
      description: "A {colour} monitor of blood pressure, with a cuff."
      characteristics: *device
      sensors:
        systolic: {unit: mmHg, distribution: "normal(135, 14)", min: 70, max: 220, decimals: 0, correlation: 1h}
        diastolic: {unit: mmHg, distribution: "normal(80, 9)", min: 40, max: 130, decimals: 0, correlation: 1h}
        battery: *battery
    oximeter:
      count: 3
      stay: $stay
      description: A clip that measures the oxygen in the blood.
      characteristics: *device
      sensors:
        saturation: {unit: "%", distribution: "beta(9, 2)", min: 85, max: 100, decimals: 0, correlation: 30min}
        heart_rate: *pulse
        battery: *battery
    pill_box:
      count: 6
      stay: $stay
      description: "A {colour} box with the tablets for a week."
      keywords: [medicine, pills]
      characteristics: {expires: "2026-{01..12}"}
      sensors:
        quantity: {unit: tablets, max: 21, falls: 3, decimals: 0}
        temperature: *temperature
        battery: *battery
