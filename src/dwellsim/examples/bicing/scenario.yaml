name: bicing
about: 6,000 shared bicycles move among 421 stations in Barcelona, as in WoTSim's scenario A.
start: 2025-05-05 00:00
timezone: Europe/Madrid
duration: 24h
parameters:
  bikes: {default: 6000, min: 1, max: 5000000, about: Each has one sensor}
  stations: {default: 421, min: 1, max: 400000, about: Each has about 27 docks}
  movement: {default: uniform, choices: [uniform, near], about: How a rider picks a station}
  stay: {default: exponential(500s), about: How long a bicycle stands}

fleet:
  words:
    model: [city bike, electric bike, step-through bike, folding bike, cargo bike, touring bike]
    equipment: [front basket, luggage rack, child seat, phone holder, dynamo lamp, cable lock, mudguards]
    suits: [commuting, shopping, sightseeing, steep hills, rides along the coast, the school run]
  zones:
    spain:
      name: Kingdom of Spain
      description: The zone of the .es and .cat web domains.
      feature_class: A
      feature_code: PCLI
      latitude: 40.0
      longitude: -4.0
      domain: es
  spaces:
    barcelona:
      name: Barcelona
      description: A city with a system of shared bicycles for short daily trips.
      keywords: [city, Catalonia, bicycle sharing]
      feature_class: P
      feature_code: PPLA
      latitude: 41.404
      longitude: 2.165
      elevation: 30
      contact: {name: Bicycle sharing office, email: bikes@example.org}
  subspaces:
    station:
      count: $stations
      radius: 3200
      seats: uniform(21, 33)
      name: "Station {n}, {street}"
      description:
        - "A station for shared bicycles on {street}, near the {landmark}."
        - "Pick up or return a rental bike here, opposite the {landmark}."
        - "A row of docks on the pavement of {street}, a short walk from the {landmark}."
      address: "{street} {1..250}"
      keywords: [station, docks, "{landmark}"]
    under_way: {name: Under way, description: The bicycles that are between two stations.}
  things:
    bike:
      count: $bikes
      via: under_way
      movement: $movement
      stay: $stay
      name: "Bike {n}"
      category: bicycle
      description:
        - "A {colour} {model} for rent, {condition}."
        - "This {make} {model} is good for {suits}, and comes with {equipment}."
        - "For hire: {condition}, painted {colour}, with a frame of {material}."
        - "Built by {make} in {2015..2025}. Riders choose it for {suits}."
      keywords: [bike, bicycle, rent]
      characteristics:
        colour: "{colour}"
        make: "{make}"
        model: "{model}"
        frame: "{material}"
        equipment: "{equipment}"
        gears: "{3..7}"
        weight: "{14..32} kg"
        year: "{2015..2025}"
      sensors:
        availability:
          description: Says whether the bicycle is fit to be rented.
          distribution: binomial(1, 0.8)
