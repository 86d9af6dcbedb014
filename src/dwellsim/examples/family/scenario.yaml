about: Two parents, two children and a dog in a house on two floors, with a visitor, for two weeks.
start: 2025-03-03 00:00
timezone: Europe/London
duration: 14d

metrics:
  dinners_cooked: SELECT count(*) FROM activities WHERE activity = 'cook'
  mains_kwh_a_day:
    about: The mean of the mains meter, as kWh a day
    sql: >-
      SELECT sum(value * seconds) / sum(seconds) * 24 / 1000
      FROM (SELECT value, epoch(lead(time) OVER (ORDER BY seq)) - epoch(time) AS seconds
            FROM readings WHERE sensor = 'mains')

plan:
  rooms:
    living: {rect: [0, 0, 5, 5], open_to: dining}
    dining: {rect: [5, 0, 4, 3.5], open_to: kitchen}
    kitchen: {rect: [5, 3.5, 4, 4.5]}
    hall: {rect: [2, 5, 3, 3]}
    wc: {rect: [0, 5, 2, 3]}
    parents_room: {rect: [0, 0, 4.5, 4], floor: 1, kind: bedroom}
    leo_room: {rect: [4.5, 0, 4.5, 4], floor: 1, kind: bedroom}
    landing: {rect: [2.5, 4, 3, 4], floor: 1}
    bathroom: {rect: [0, 4, 2.5, 4], floor: 1}
    mia_room: {rect: [5.5, 4, 3.5, 4], floor: 1, kind: bedroom}
  doors:
    front_door: {at: [3.5, 8]}
    living_door: {at: [3.5, 5]}
    kitchen_door: {at: [5, 6.5]}
    wc_door: {at: [2, 6.5]}
    parents_door: {at: [3.5, 4], floor: 1}
    leo_door: {at: [5, 4], floor: 1}
    mia_door: {at: [5.5, 5.5], floor: 1}
    bathroom_door: {at: [2.5, 5.5], floor: 1}
  windows:
    living_window: {at: [2.5, 0], width: 2.4}
    dining_window: {at: [7, 0], width: 2}
    kitchen_window: {at: [9, 5.5]}
    parents_window: {at: [2.5, 0], floor: 1, width: 1.6}
    leo_window: {at: [7, 0], floor: 1, width: 1.6}
    mia_window: {at: [9, 6], floor: 1}
  stairs:
    stairs: {at: [4.75, 5.25], to: [4.25, 7.25], width: 0.9}
  objects:
    sofa: {rect: [0.5, 3.5, 2.5, 1]}
    armchair: {rect: [3.5, 2, 0.5, 0.5]}
    tv: {rect: [1, 0, 1.5, 0.5], interact: {rect: [0.5, 2.5, 3, 1]}}
    router: {at: [0.25, 0.25]}
    base_load: {at: [0.25, 0.75]}
    dog_bed: {rect: [4, 0, 1, 0.5]}
    dining_table: {rect: [6, 1, 2, 1]}
    fridge: {rect: [5, 7.5, 0.5, 0.5]}
    freezer: {rect: [5.5, 7.5, 0.5, 0.5]}
    cabinet: {rect: [6, 7.5, 1, 0.5]}
    stove: {rect: [7, 7.5, 0.5, 0.5]}
    oven: {rect: [7.5, 7.5, 0.5, 0.5]}
    microwave: {rect: [8.5, 7, 0.5, 0.5]}
    kettle: {rect: [8.5, 6.5, 0.5, 0.5]}
    toaster: {rect: [8.5, 6, 0.5, 0.5]}
    sink: {rect: [8.5, 5, 0.5, 1]}
    dishwasher: {rect: [8.5, 4.5, 0.5, 0.5]}
    washer: {rect: [0, 7.5, 0.5, 0.5]}
    dryer: {rect: [1, 7.5, 0.5, 0.5]}
    downstairs_toilet: {rect: [0, 5, 0.5, 0.5]}
    downstairs_basin: {rect: [1.5, 5, 0.5, 0.5]}
    vacuum: {at: [2.25, 7.75]}
    double_bed: {rect: [0, 1, 2, 1.5], floor: 1, owner: [anna, tom]}
    bedside_table: {at: [0.25, 0.75], floor: 1}
    wardrobe: {rect: [4, 0, 0.5, 2], floor: 1}
    leo_bed: {rect: [7, 3, 2, 1], floor: 1}
    leo_desk: {rect: [5, 0, 1.5, 0.5], floor: 1}
    leo_computer: {at: [6.75, 0.25], floor: 1}
    leo_wardrobe: {rect: [8.5, 0, 0.5, 1], floor: 1}
    mia_bed: {rect: [7, 7, 2, 1], floor: 1}
    mia_wardrobe: {rect: [8, 4, 1, 0.5], floor: 1}
    shower: {rect: [0, 7, 1, 1], floor: 1, interact: top}
    toilet: {rect: [0, 4, 0.5, 0.5], floor: 1}
    basin: {rect: [0, 5.5, 0.5, 0.5], floor: 1}

sensors:
  motion: {type: motion, rooms: all}
  front_contact: {type: contact, door: front_door}
  living_contact: {type: contact, door: living_door}
  wc_contact: {type: contact, door: wc_door}
  bathroom_contact: {type: contact, door: bathroom_door}
  parents_contact: {type: contact, door: parents_door}
  fridge_contact: {type: contact, object: fridge}
  cabinet_contact: {type: contact, object: cabinet}
  wardrobe_contact: {type: contact, object: wardrobe}
  bed_mat: {type: pressure, object: double_bed}
  mains: {type: power}
  fridge_plug: {type: power, object: fridge}
  washer_plug: {type: power, object: washer}
  dryer_plug: {type: power, object: dryer}
  dishwasher_plug: {type: power, object: dishwasher}
  kettle_plug: {type: power, object: kettle}
  microwave_plug: {type: power, object: microwave}
  tv_plug: {type: power, object: tv}
  shower_water: {type: water, object: shower}
  toilet_water: {type: water, object: toilet}
  temperature: {type: temperature, rooms: [living, kitchen, bedroom]}
  bathroom_humidity: {type: humidity, room: bathroom}
  parents_co2: {type: co2, room: parents_room}

# They share dinner, and a parent puts Mia to bed, without being told to.
people:
  anna: {routine: parent, at: double_bed, traits: {late: 0, cooks: 2}}
  tom: {routine: remote_worker, at: double_bed, traits: {late: 0}}
  leo: {routine: teenager, at: leo_bed, ill: [{at: 8d, lasts: 2d}]}
  mia: {routine: child, at: mia_bed}
  rex: {routine: dog, at: dog_bed}
  grandma: {routine: visitor, age: 71}

together:
  tea:
    who: [grandma, anna, tom, mia]
    do: eat
    days: sun
    start: [15:45, 16:15]
    lasts: [25min, 45min]
    before: {do: drink, label: make_tea, lasts: [5min, 8min], by: [anna, tom]}
