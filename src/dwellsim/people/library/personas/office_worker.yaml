# Fitted to employed single people of 25 to 44 in the American Time Use Survey.
like: _adult
person: {age: 34, speed: 1.1, spread: 1.3, working_spread: 1.0, irregular: 42min, weekend: 1.4, up_at_night: 0.5}
activities:
  sleep: {start: [22:05, 22:45], until: [06:25, 06:50], days: [sun, mon, tue, wed, thu]}
  long_sleep: {do: sleep, label: sleep, start: [22:10, 23:10], until: [06:25, 07:00], days: [fri, sat]}
  shower: {start: [06:10, 06:35], lasts: [10min, 20min], chance: 0.85}
  dress: {start: [06:30, 06:45], lasts: [4min, 10min], chance: 0.95}
  breakfast: {start: [06:45, 07:10], lasts: [16min, 32min], chance: 0.8, meal: true}
  work: {do: go_out, start: [07:25, 08:00], until: [16:00, 18:00], days: weekdays, chance: 0.88}
  laundry: {start: [08:30, 11:00], chance: 0.5}
  clean: {start: [09:30, 11:30], lasts: [30min, 80min], days: [sat], chance: 0.7}
  shopping: {do: go_out, start: [10:00, 12:00], lasts: [40min, 110min], chance: 0.5, trait: goes_out, patience: 30min}
  lunch: {start: [12:00, 13:30], lasts: [20min, 40min], chance: 0.7, meal: true, patience: 1h}
  outing: {do: go_out, start: [13:00, 15:00], lasts: [1h, 5h], days: weekend, chance: 0.7, rain: 0.6, trait: goes_out}
  back_to_bed: {do: nap, label: nap, start: [07:50, 10:30], lasts: [1h, 4h], chance: 0.18, patience: 10min}
  nap: {start: [12:30, 16:30], lasts: [30min, 2h], chance: 0.2, patience: 10min}
  errand: {do: go_out, start: [16:45, 18:00], lasts: [15min, 50min], chance: 0.25, trait: goes_out, patience: 30min}
  dinner: {start: [17:50, 19:30], lasts: [48min, 80min], chance: 0.6, trait: cooks, instead: quick_dinner, meal: true}
  wash_dishes: {start: [19:10, 20:00], lasts: [6min, 14min], chance: 0.6, optional: true}
  exercise: {do: go_out, start: [19:10, 20:00], lasts: [40min, 90min], days: [tue, thu], chance: 0.5, rain: 0.4, dark: 0.7, trait: goes_out}
  evening_out: {do: go_out, label: night_out, start: [18:00, 19:30], lasts: [90min, 4h], days: [sun, mon, tue, wed, thu], chance: 0.1, trait: goes_out, patience: 1h, optional: true}
  night_out: {do: go_out, start: [19:20, 20:00], lasts: [2h, 4h], days: [fri, sat], chance: 0.2, trait: goes_out, patience: 1h}
  watch_tv: {start: [20:00, 21:00], lasts: [40min, 110min], chance: 0.2, flexible: true, optional: true}
  late_night: {do: relax, label: relax, start: [21:30, 21:55], lasts: [90min, 5h], chance: 0.09}
  brush_teeth: {start: [21:55, 22:20], lasts: [3min, 7min], chance: 0.97}
  weekend_tv: {do: watch_tv, label: watch_tv, weight: 0.7, lasts: [30min, 150min], days: weekend, optional: true}
  daytime_tv: {weight: 1}
  evening_tv: {weight: 1.7}
  phone: {weight: 2.5}
