like: _adult
person: {age: 15, speed: 1.15, spread: 0.25, irregular: 18min, weekend: 2.4, up_at_night: 0.2, restless: 1.3, leaves_open: 0.6}
without: [laundry, hang_laundry, ironing]
activities:
  sleep: {start: [22:20, 23:10], until: [06:40, 06:55], days: [sun, mon, tue, wed, thu]}
  long_sleep: {do: sleep, label: sleep, start: [23:10, 00:50], until: [06:30, 07:40], days: [fri, sat]}
  shower: {start: [06:30, 06:50], lasts: [10min, 22min], chance: 0.6}
  dress: {start: [06:50, 07:00], lasts: [4min, 10min], chance: 0.95}
  breakfast: {do: cold_meal, start: [07:00, 07:15], lasts: [8min, 16min], chance: 0.65, meal: true}
  school: {do: go_out, start: [07:30, 07:45], until: [14:30, 16:15], days: weekdays}
  lunch: {do: cold_meal, start: [12:30, 13:30], lasts: [12min, 25min], chance: 0.8, meal: true, patience: 45min}
  outing: {do: go_out, start: [13:30, 15:00], lasts: [90min, 4h], days: weekend, chance: 0.65, rain: 0.7, trait: goes_out}
  snack: {chance: 0.55}
  homework: {start: [16:15, 17:15], lasts: [25min, 80min], days: [sun, mon, tue, wed, thu], chance: 0.7, flexible: true}
  dinner: {do: quick_dinner, start: [18:00, 19:00], lasts: [18min, 32min], meal: true}
  sport: {do: go_out, start: [19:00, 19:30], lasts: [70min, 2h], days: [mon, wed], chance: 0.6, trait: goes_out, patience: 1h}
  night_out: {do: go_out, start: [19:20, 20:00], lasts: [2h, 3h], days: [fri, sat], chance: 0.35, trait: goes_out, patience: 1h}
  brush_teeth: {start: [22:00, 22:25], lasts: [2min, 5min], chance: 0.9}
  own_room: {do: in_own_room, label: phone, weight: 5, lasts: [15min, 100min]}
  evening_tv: {weight: 1.5}
  computer: {label: gaming, weight: 3}
  read: {weight: 0.4}
  tidy_up: {weight: 0.1}
