# Fitted to employed parents of 35 to 54 in the American Time Use Survey.
like: office_worker
person: {age: 42, speed: 1.1, spread: 0.85, working_spread: 0.8, irregular: 30min, weekend: 1.35, up_at_night: 0.7}
without: [night_out, evening_out]
activities:
  sleep: {start: [21:45, 22:20], until: [05:50, 06:10]}
  long_sleep: {start: [21:50, 22:40], until: [05:50, 06:15]}
  shower: {start: [05:35, 05:55]}
  dress: {start: [05:55, 06:10]}
  breakfast: {start: [06:15, 06:45], lasts: [18min, 36min], chance: 0.85}
  work: {start: [07:10, 07:45], until: [15:45, 17:30]}
  laundry: {chance: 0.6}
  clean: {days: weekend, chance: 0.5}
  lunch: {do: cooked_lunch, lasts: [40min, 70min], chance: 0.4, trait: cooks, instead: lunch}
  outing: {chance: 0.75}
  errand: {start: [16:15, 17:15], chance: 0.35}
  dinner: {start: [17:20, 18:40], lasts: [55min, 90min], chance: 0.85}
  wash_dishes: {start: [18:50, 19:40], chance: 0.8}
  exercise: {chance: 0.3}
  watch_tv: {start: [19:45, 20:45], chance: 0.2}
  nap: {chance: 0.15}
  back_to_bed: {chance: 0.06}
  late_night: {chance: 0.03}
  weekend_tv: {weight: 0.7}
  brush_teeth: {start: [21:35, 22:00]}
  daytime_tv: {weight: 0.8}
  evening_tv: {weight: 1.7}
  tidy_up: {weight: 3}
