# A week each of early, late and night shifts. Weekends are free.
like: _adult
person: {age: 40, speed: 1.1, spread: 0.15, irregular: 10min, up_at_night: 0.5}
cycle: 3
activities:
  early_sleep: {do: sleep, label: sleep, start: [21:00, 22:00], until: [04:40, 04:55], days: [mon, tue, wed, thu], weeks: [1]}
  sleep_before_earlies: {do: sleep, label: sleep, start: [21:15, 22:15], until: [04:40, 04:55], days: [sun], weeks: [3]}
  early_breakfast: {do: breakfast, label: breakfast, start: [04:45, 05:00], lasts: [10min, 18min], days: weekdays, weeks: [1], chance: 0.8, meal: true}
  early_shift: {do: go_out, label: work, start: [05:20, 05:35], until: [14:20, 14:50], days: weekdays, weeks: [1], chance: 0.97}
  early_nap: {do: nap, label: nap, start: [15:15, 16:00], lasts: [25min, 80min], days: weekdays, weeks: [1], chance: 0.4}
  late_shift: {do: go_out, label: work, start: [13:20, 13:35], until: [22:20, 22:50], days: weekdays, weeks: [2], chance: 0.97}
  late_sleep: {do: sleep, label: sleep, start: [23:40, 00:50], until: [07:40, 09:00], days: [mon, tue, wed, thu], weeks: [2]}
  sleep_before_others: {do: sleep, label: sleep, start: [23:00, 00:30], until: [07:30, 09:00], days: [sun], weeks: [1, 2]}
  night_shift: {do: go_out, label: work, start: [21:20, 21:35], until: [06:20, 06:50], days: [mon, tue, wed, thu], weeks: [3]}
  day_sleep: {do: sleep, label: sleep, start: [07:00, 07:30], until: [13:00, 14:45], days: [tue, wed, thu, fri], weeks: [3]}
  sleep: {start: [23:10, 00:40], until: [07:20, 09:10], days: [fri, sat]}
  first_toilet: {start: 04:30}
  breakfast: {start: [08:10, 09:10], lasts: [14min, 30min], chance: 0.8, meal: true, patience: 30min}
  shower: {start: [09:00, 10:00], lasts: [10min, 20min], chance: 0.85, patience: 6h}
  errand: {do: go_out, start: [10:15, 11:15], lasts: [20min, 80min], chance: 0.4, trait: goes_out, patience: 30min}
  lunch: {start: [12:00, 12:40], lasts: [18min, 36min], chance: 0.85, meal: true, patience: 150min}
  outing: {do: go_out, start: [13:30, 15:00], lasts: [1h, 4h], days: weekend, chance: 0.7, rain: 0.6, trait: goes_out}
  dinner: {start: [17:40, 19:00], lasts: [42min, 72min], chance: 0.65, trait: cooks, instead: quick_dinner, meal: true}
  wash_dishes: {start: [19:00, 19:50], lasts: [6min, 14min], chance: 0.6, optional: true}
  brush_teeth: {start: [20:45, 21:05], lasts: [3min, 6min], chance: 0.95, patience: 3h}
  daytime_tv: {weight: 1.5}
