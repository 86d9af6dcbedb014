like: _adult
person: {age: 22, speed: 1.15, spread: 0.9, irregular: 50min, weekend: 1.0, up_at_night: 0.3, leaves_open: 1.5}
activities:
  sleep: {start: [00:00, 00:50], until: [08:10, 08:50]}
  toilet: {start: [09:30, 23:30]}
  shower: {start: [08:00, 08:40], lasts: [12min, 25min], chance: 0.75}
  dress: {start: [08:30, 08:50], lasts: [3min, 9min], chance: 0.9}
  breakfast: {start: [08:45, 09:20], lasts: [10min, 20min], chance: 0.6, meal: true}
  laundry: {chance: 0.2}
  lectures: {do: go_out, start: [09:30, 10:30], lasts: [3h, 6h], days: weekdays, chance: 0.85, rain: 0.85}
  lunch: {start: [12:30, 15:00], lasts: [15min, 30min], chance: 0.7, meal: true, patience: 1h}
  outing: {do: go_out, start: [13:30, 16:00], lasts: [30min, 3h], days: weekend, chance: 0.6, rain: 0.6, trait: goes_out}
  study: {do: desk_work, start: [15:30, 17:30], lasts: [45min, 2h], chance: 0.7}
  dinner: {start: [18:30, 20:30], lasts: [30min, 55min], chance: 0.5, trait: cooks, instead: quick_dinner, meal: true}
  night_out: {do: go_out, start: [20:30, 21:30], lasts: [2h, 4h], days: [fri, sat], chance: 0.6, trait: goes_out}
  watch_tv: {start: [21:30, 22:30], lasts: [40min, 2h], chance: 0.3, flexible: true, optional: true}
  brush_teeth: {start: [23:45, 00:15], lasts: [3min, 5min], chance: 0.95}
  phone: {weight: 4}
  computer: {weight: 2.5}
  tidy_up: {weight: 0.4}
