# Names, units and characteristics that a query could state wrongly.
duration: 2h
fleet:
  words:
    shared: [Market, market, Rock and Roll, 'The "Old" Mill', "Côte d'Azur (Nord)", "at 10:00, or so"]
    remark: ["> 5", "on", "ON", "true", "1", "nan", "1e5", "not red", "2.50", "2.5", "-0", "٣"]
    load: [5 kg, 7 kg, 12 lb, heavy]
    finish: [Red, red, black and white, "over 9", 'a "b"', "Straße", "two\nlines"]
  subspaces:
    quay: {count: 14, seats: 5, name: "{shared}"}
    pick_and_pack:
      count: 6
      seats: 9
      name: "{shared} {n}"
      characteristics: {Height: "{2..9} m", "opens: at": "{6..9}:30"}
      sensors: {noise: {unit: dB(A), distribution: "normal(50, 9)", period: 5min}}
    mast: {name: "Mast <1> & co: north"}
  things:
    bike:
      count: 25
      arrivals: {count: 12, every: exponential(6min)}
      lifetime: uniform(40min, 4h)
      in: quay
      disconnect: 0.4
      name: "Bike {1..20}"
      characteristics:
        payload: "{load}"
        colour: "{finish}"
        color: "{colour}"
        Serial No: "00{10..14}"
        price: "{1..3},{100..103} €"
        sim: "8934071100000000{1000..1005}"
        note: "{remark}"
        size: "{26..29}in"
        tilt: "-{1..4}.5 °"
        wear and tear: "{1..5}"
      sensors:
        battery: {unit: "%", max: 100, falls: 60, failure: 0.05}
        charge: {unit: A h, distribution: "normal(0, 0.00002)", decimals: 7}
        gps: {property: location, after: "uniform(0s, 20min)", lifetime: 50min}
    cycle:
      count: 10
      in: pick_and_pack
      through: relay
      characteristics: {payload: "{3..9} kg", Height: "{2..9} m", range: "{1..3} to {4..6} km"}
      sensors:
        front: {property: temperature, unit: °C, distribution: "normal(-2, 4)"}
        back: {property: temperature, unit: °C, distribution: "normal(9, 4)"}
        photons: {distribution: "uniform(1e11, 1e12)"}
        odometer: {unit: m, distribution: "uniform(1000000, 90000000)"}
    door_sensor: {count: 4, in: quay, sensors: {door: {unit: "1/s"}}}
    place: {count: 3, in: quay, name: "Market 2"}
    relay: {count: 2, in: mast, movement: still, uptime: exponential(15min)}
