person: {age: 8, speed: 1.0, spread: 0.2, irregular: 12min, weekend: 0.5, up_at_night: 0.3, restless: 3, leaves_open: 3}
activities:
  sleep: {start: [20:15, 20:30], until: [06:35, 06:55]}
  first_toilet: {do: toilet, label: toilet, start: 05:00, lasts: [2min, 4min], chance: 0.9, patience: 5h}
  toilet: {start: [08:00, 19:30], times: 4, lasts: [2min, 4min], interrupts: true}
  dress: {start: [06:35, 06:50], lasts: [5min, 12min]}
  breakfast: {do: cold_meal, start: [06:50, 07:05], lasts: [12min, 22min], meal: true}
  # With care after school, until an adult is likely to be back.
  school: {do: go_out, start: [07:25, 07:40], until: [16:40, 17:30], days: weekdays}
  playtime: {do: play, label: play, start: [09:00, 11:00], lasts: [30min, 80min], days: weekend, chance: 0.8, flexible: true}
  lunch: {do: cold_meal, start: [12:00, 13:00], lasts: [15min, 28min], meal: true, patience: 90min}
  outing: {do: go_out, start: [13:30, 14:45], lasts: [1h, 3h], days: weekend, chance: 0.7, rain: 0.5}
  snack: {start: [15:30, 17:30], lasts: [5min, 12min], chance: 0.6, interrupts: true, patience: 30min}
  homework: {start: [17:15, 17:45], lasts: [10min, 30min], days: [mon, tue, wed, thu], chance: 0.6, flexible: true}
  dinner: {do: cold_meal, start: [17:45, 18:30], lasts: [18min, 32min], meal: true}
  shower: {start: [19:05, 19:25], lasts: [8min, 16min], chance: 0.45, patience: 20min}
  bedtime: {do: go_to_bed, category: hygiene, start: [19:50, 20:05], lasts: [15min, 28min]}
  play: {weight: 4, lasts: [10min, 70min]}
  daytime_tv: {do: watch_tv, label: watch_tv, weight: 2, start: [06:00, 19:30], lasts: [15min, 70min], optional: true}
  read: {weight: 0.7, lasts: [8min, 30min]}
