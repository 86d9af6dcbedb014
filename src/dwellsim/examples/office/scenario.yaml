about: A week in an office of 24, with desks, meetings, lunches and a fire drill.
start: 2025-03-03 00:00
timezone: Europe/Berlin
duration: 5d

parameters:
  staff: {default: 24, min: 1, max: 200, about: How many people work there}
  door_m: {default: 0.9, min: 0.6, max: 2.4, about: The width of the door of the open office}

metrics:
  drill_s:
    about: From the alarm until the last person is out
    sql: >-
      SELECT epoch(max(l.end_time) - min(d.start_time))
      FROM activities d JOIN activities l USING (agent)
      WHERE d.activity = 'drill' AND l.activity = 'leave_home'
        AND l.start_time BETWEEN d.start_time AND d.end_time
  peak_meeting_co2_ppm: SELECT max(value) FROM readings WHERE sensor = 'meeting_co2'

plan:
  rooms:
    open_office: {rect: [0, 0, 18, 9]}
    corridor: {rect: [0, 9, 18, 2]}
    meeting: {rect: [0, 11, 7, 5]}
    kitchen: {rect: [7, 11, 7, 5]}
    toilets: {rect: [14, 11, 4, 5]}
  doors:
    entrance: {at: [18, 10], width: 1.2}
    office_door: {at: [9, 9], width: $door_m, open: true}
    meeting_door: {at: [5.5, 11]}
    kitchen_door: {at: [10.5, 11], open: true}
    toilets_door: {at: [15.5, 11]}
  windows:
    west_window: {at: [4, 0], width: 6}
    east_window: {at: [14, 0], width: 6}
    meeting_window: {at: [3.5, 16], width: 4}
    kitchen_window: {at: [10.5, 16], width: 4}
  objects:
    desk1: {rect: [1, 1.5, 1.5, 0.5]}
    desk2: {rect: [3, 1.5, 1.5, 0.5]}
    desk3: {rect: [5, 1.5, 1.5, 0.5]}
    desk4: {rect: [7, 1.5, 1.5, 0.5]}
    desk5: {rect: [9, 1.5, 1.5, 0.5]}
    desk6: {rect: [11, 1.5, 1.5, 0.5]}
    desk7: {rect: [13, 1.5, 1.5, 0.5]}
    desk8: {rect: [15, 1.5, 1.5, 0.5]}
    desk9: {rect: [1, 4, 1.5, 0.5]}
    desk10: {rect: [3, 4, 1.5, 0.5]}
    desk11: {rect: [5, 4, 1.5, 0.5]}
    desk12: {rect: [7, 4, 1.5, 0.5]}
    desk13: {rect: [9, 4, 1.5, 0.5]}
    desk14: {rect: [11, 4, 1.5, 0.5]}
    desk15: {rect: [13, 4, 1.5, 0.5]}
    desk16: {rect: [15, 4, 1.5, 0.5]}
    desk17: {rect: [1, 6.5, 1.5, 0.5]}
    desk18: {rect: [3, 6.5, 1.5, 0.5]}
    desk19: {rect: [5, 6.5, 1.5, 0.5]}
    desk20: {rect: [7, 6.5, 1.5, 0.5]}
    desk21: {rect: [9, 6.5, 1.5, 0.5]}
    desk22: {rect: [11, 6.5, 1.5, 0.5]}
    desk23: {rect: [13, 6.5, 1.5, 0.5]}
    desk24: {rect: [15, 6.5, 1.5, 0.5]}
    meeting_table: {rect: [1.5, 13, 4, 1]}
    lunch_table: {rect: [8.5, 13.5, 4, 1]}
    coffee_machine: {at: [7.25, 11.25]}
    microwave: {at: [8.25, 11.25]}
    fridge: {at: [13.75, 11.25]}
    sink: {rect: [12, 11, 1, 0.5]}
    toilet1: {at: [14.75, 15.75]}
    toilet2: {at: [16.25, 15.75]}
    toilet3: {at: [17.75, 15.75]}
    basin: {rect: [17.5, 12, 0.5, 1]}

sensors:
  motion: {type: motion, rooms: all, hold: 1min}
  meeting_co2: {type: co2, room: meeting}
  entrance_contact: {type: contact, door: entrance}
  office_count: {type: counter, room: open_office, period: 5min}
  coffee_plug: {type: power, object: coffee_machine}
  mains: {type: power, period: 15min}

alerts:
  fire_alarm: {at: 2025-03-05 10:45}

script: |
  macro(meet) { goto(meeting_table); light_on(); wait(rest); }
  on(fire_alarm) { activity(drill) { wait(lognormal(25, 15)); leave(); wait(10min); } }

people:
  staff: {count: $staff, routine: employee}

together:
  weekly_meeting: {who: staff, do: meet, label: meeting, size: 14, days: mon, start: 10:00, lasts: [45min, 75min]}
  morning_meeting: {who: staff, do: meet, label: meeting, size: [3, 7], days: [tue, wed, thu, fri], start: [09:30, 11:00], lasts: [20min, 1h]}
  afternoon_meeting: {who: staff, do: meet, label: meeting, size: [2, 8], days: weekdays, start: [13:30, 15:30], lasts: [25min, 90min], chance: 0.8}
