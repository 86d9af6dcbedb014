name: office-fire
about: A detector's alarm goes by Wi-Fi to phones and on to people, who leave by the safer exit.
start: 2025-03-04 10:00
duration: 30min
until: {empty: true}
parameters:
  east_ap_fails: {default: 1d, min: 0s, about: When; with 0s it is lost from the start}
  phones: {default: 0.8, min: 0, max: 1, about: The share of the staff who carry one}

metrics:
  last_out_s:
    about: From the start of the fire until nobody is left inside
    sql: SELECT max(time) - (SELECT min(start_time) FROM incidents WHERE kind = 'fire') FROM positions
  half_out_s:
    about: From the start of the fire until half have left
    sql: >-
      SELECT median(last - (SELECT min(start_time) FROM incidents WHERE kind = 'fire'))
      FROM (SELECT max(time) AS last FROM positions GROUP BY agent)
  warned_s:
    about: From the start of the fire until a person hears of it or sees it, on average
    sql: >-
      SELECT avg(first - (SELECT min(start_time) FROM incidents WHERE kind = 'fire'))
      FROM (SELECT min(time) AS first FROM news WHERE message IN ('fire_alarm', 'danger') GROUP BY agent)

plan:
  rooms:
    kitchen: {rect: [0, 0, 6, 7]}
    sales: {rect: [6, 0, 12, 7]}
    design: {rect: [18, 0, 12, 7]}
    support: {rect: [0, 9, 16, 7]}
    finance: {rect: [16, 9, 14, 7]}
    west_hall: {rect: [0, 7, 30, 2]}
    lab: {rect: [30, 0, 14, 7], material: concrete}
    studio: {rect: [44, 0, 12, 7], material: concrete}
    workshop: {rect: [30, 9, 12, 7], material: concrete}
    library: {rect: [42, 9, 14, 7], material: concrete}
    east_hall: {rect: [30, 7, 26, 2], material: concrete}
  walls:
    - {from: [30, 0], to: [30, 16], material: metal}   # a fire wall between the wings
  doors:
    west_exit: {at: [0, 8], width: 1}
    east_exit: {at: [56, 8], width: 1}
    fire_door: {at: [30, 8], width: 1, material: metal}
    kitchen_door: {at: [4, 7], open: true}
    sales_door: {at: [12, 7], open: true}
    design_door: {at: [24, 7]}
    support_door: {at: [10, 9], open: true}
    finance_door: {at: [22, 9]}
    lab_door: {at: [40, 7]}
    studio_door: {at: [47, 7]}
    workshop_door: {at: [39, 9]}
    library_door: {at: [46, 9]}
  objects:
    stove: {rect: [0, 0, 1, 0.5]}

sensors:
  kitchen_smoke: {type: smoke, room: kitchen}
  west_smoke: {type: smoke, room: west_hall}
  east_smoke: {type: smoke, room: east_hall}

crowds:
  staff:
    count: 90
    in: [sales, design, support, finance, lab, studio, workshop, library]
    label: work
    on:
      fire_alarm: {movement: leave, after: "lognormal(20s, 8s)", guided: true, tell: 6}
      danger: {movement: leave, after: "uniform(2s, 8s)", tell: 6}

radios:
  west_ap: {type: wifi, hub: true, at: [15, 8], channel: 1}
  east_ap: {type: wifi, hub: true, at: [43, 8], channel: 6, outages: [{at: $east_ap_fails}]}
  detector: {type: wifi, sensors: all}
  phone: {type: wifi, carrier: staff, share: $phones}

alerts:
  fire_alarm: {when: {kitchen_smoke: ALARM, west_smoke: ALARM, east_smoke: ALARM}, to: phone}

simulators:
  fire: {type: fire, in: stove, at: 30s}
