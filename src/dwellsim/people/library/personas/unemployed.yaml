# Fitted to people of 25 to 44 who are not employed, in the American Time Use Survey.
like: _adult
person: {age: 35, speed: 1.05, spread: 1.15, irregular: 42min, weekend: 0.85, up_at_night: 0.7}
activities:
  sleep: {start: [21:50, 22:35], until: [07:00, 07:35]}
  shower: {start: [07:00, 07:40], lasts: [10min, 24min], chance: 0.7}
  dress: {start: [07:25, 07:50], lasts: [4min, 10min], chance: 0.9}
  breakfast: {start: [07:40, 08:40], lasts: [14min, 26min], chance: 0.65, meal: true}
  laundry: {chance: 0.4}
  errand: {do: go_out, start: [09:00, 11:00], lasts: [20min, 2h], chance: 0.5, trait: goes_out, patience: 30min, optional: true}
  clean: {start: [09:30, 11:30], lasts: [30min, 100min], chance: 0.5}
  lunch: {do: cooked_lunch, start: [11:30, 13:00], lasts: [40min, 70min], days: weekdays, chance: 0.9, trait: cooks, instead: lunch, meal: true}
  weekend_lunch: {do: cooked_lunch, label: lunch, start: [11:45, 13:15], lasts: [36min, 64min], days: weekend, chance: 0.75, trait: cooks, instead: lunch, meal: true}
  cook_ahead: {do: cook_for_all, label: cook, start: [14:00, 16:00], lasts: [25min, 75min], days: weekdays, chance: 0.55, trait: cooks}
  snack: {chance: 0.1}
  job_search: {do: desk_work, category: work, start: [13:00, 15:00], lasts: [30min, 2h], days: weekdays, chance: 0.35}
  nap: {start: [13:00, 16:00], lasts: [30min, 2h], chance: 0.18}
  back_to_bed: {do: nap, label: nap, start: [07:50, 10:30], lasts: [1h, 4h], chance: 0.13, patience: 10min}
  outing: {do: go_out, start: [13:30, 15:30], lasts: [45min, 210min], chance: 0.55, rain: 0.6, trait: goes_out, optional: true}
  dinner: {start: [16:50, 19:00], lasts: [52min, 90min], chance: 0.85, trait: cooks, instead: quick_dinner, meal: true}
  wash_dishes: {start: [18:50, 19:50], lasts: [8min, 20min], chance: 0.8, optional: true}
  watch_tv: {start: [19:40, 20:50], lasts: [40min, 2h], chance: 0.3, flexible: true, optional: true}
  late_night: {do: relax, label: relax, start: [21:15, 21:40], lasts: [90min, 5h], chance: 0.06}
  brush_teeth: {start: [21:40, 22:05], lasts: [3min, 7min], chance: 0.95}
  weekend_tv: {do: watch_tv, label: watch_tv, weight: 1.1, lasts: [30min, 150min], days: weekend, optional: true}
  daytime_tv: {weight: 1.05}
  evening_tv: {weight: 2.6}
  phone: {weight: 2.5}
  tidy_up: {weight: 2}
