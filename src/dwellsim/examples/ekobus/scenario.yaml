name: ekobus
about: 65 buses measure the air along their routes in two Serbian cities, as in WoTSim's scenario B.
start: 2025-05-05 00:00
timezone: Europe/Belgrade
duration: 24h
parameters:
  stay: {default: exponential(500s), about: "At a stop. The paper's is long; try 30s"}
  speed: {min: 1, max: 30, about: "In m/s. Without it, a trip takes about 200 s, as in the paper"}

fleet:
  words:
    fuel: [diesel, natural gas, battery, hybrid, hydrogen]
    body: [low-floor, articulated, double-decker, midi]
  zones:
    serbia: {name: Serbia, feature_class: A, feature_code: PCLI, latitude: 44.0, longitude: 21.0, domain: rs}
  spaces:
    belgrade:
      <<: &city
        description: A city whose buses measure the air.
        feature_class: P
        contact: {name: Transport office, email: buses@example.org}
      name: Belgrade
      feature_code: PPLC
      latitude: 44.804
      longitude: 20.465
      elevation: 120
    pancevo: {<<: *city, name: Pančevo, feature_code: PPLA2, latitude: 44.872, longitude: 20.648, elevation: 77}
  subspaces:
    belgrade_stop:
      <<: &stop
        name: "{street} stop"
        category: bus stop
        description: "A bus stop in {place}, by the {landmark}."
        address: "{street} {1..120}"
        seats: 4
        radius: 2500
      in: belgrade
      count: 20
    pancevo_stop: {<<: *stop, in: pancevo, count: 100}
    belgrade_route:
      <<: &route
        name: "{place} line {n}"
        category: bus route
        description: "A bus route in {place}, past the {landmark}."
        length: 8
      in: belgrade
      count: 5
      stops: belgrade_stop
    pancevo_route: {<<: *route, in: pancevo, count: 55, stops: pancevo_stop}
  things:
    belgrade_bus:
      <<: &bus
        category: bus
        description:
          - "A {colour} EkoBus that measures air pollution, {condition}."
          - "This {body} bus by {make} samples the air through an inlet on its roof."
          - "Runs on {fuel}, and reports exhaust gases and the weather along its line."
        keywords: [bus, public transport, air quality]
        characteristics: {colour: "{colour}", make: "{make}", fuel: "{fuel}", body: "{body}", passengers: "{60..110}"}
        movement: route
        speed: $speed
        stay: $stay
        sensors:
          co: {unit: mg/m³, distribution: "lognormal(0.9, 0.5)", min: 0, max: 30, correlation: 20min}
          co2: {unit: ppm, distribution: "normal(440, 25)", min: 380, max: 2000, decimals: 0, correlation: 20min}
          no2:
            unit: µg/m³
            distribution: gamma(4, 9)
            min: 0
            max: 400
            correlation: 15min
            daily: {amplitude: 10, peak: "17:00"}
          temperature:
            unit: °C
            distribution: normal(17, 1)
            min: -30
            max: 50
            decimals: 1
            correlation: 1h
            daily: {amplitude: 6}
          humidity:
            unit: "%"
            distribution: beta(12, 8)
            min: 0
            max: 100
            decimals: 0
            correlation: 1h
            daily: {amplitude: 15, peak: "05:00"}
          gps: {property: location, unit: degrees}
      name: "Belgrade bus {n}"
      count: 5
      via: belgrade_route
    pancevo_bus: {<<: *bus, name: "Pančevo bus {n}", count: 60, via: pancevo_route}
