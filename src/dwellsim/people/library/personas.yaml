# The times are plausible, and not fitted to any survey.
retiree:
  activities:
    sleep: {start: [21:50, 23:20], until: [06:20, 07:40]}
    # Due during sleep, so it comes straight after.
    first_toilet: {do: toilet, label: toilet, start: 05:30, lasts: [3min, 5min], chance: 0.9, patience: 5h}
    toilet: {start: [06:30, 22:00], times: 5, lasts: [3min, 5min]}
    shower: {start: [07:00, 08:20], lasts: [14min, 26min], chance: 0.8}
    breakfast: {start: [07:40, 08:50], lasts: [18min, 40min], meal: true}
    take_medicine: {start: [08:30, 09:20], lasts: [1min, 3min], chance: 0.95, optional: true}
    air_bedroom: {start: [08:30, 10:00], lasts: [5min, 12min], chance: 0.6, rain: 0.3, optional: true}
    shopping: {do: go_out, start: [09:30, 11:00], lasts: [35min, 80min], days: [tue, fri], rain: 0.7, optional: true}
    clean: {start: [09:30, 11:00], lasts: [25min, 60min], days: [mon, thu], chance: 0.8}
    lunch: {start: [11:50, 13:10], lasts: [20min, 45min], meal: true}
    nap: {start: [13:10, 14:20], lasts: [20min, 70min], chance: 0.55}
    walk: {do: go_out, start: [14:20, 16:40], lasts: [25min, 75min], chance: 0.75, rain: 0.25, dark: 0.3, optional: true}
    drink: {start: [10:00, 17:00], times: 2, lasts: [4min, 8min], chance: 0.8}
    dinner: {start: [17:30, 18:50], lasts: [50min, 80min], meal: true}
    wash_dishes: {start: [18:50, 19:40], lasts: [8min, 18min], chance: 0.9, optional: true}
    watch_tv: {start: [19:10, 20:10], lasts: [70min, 150min], chance: 0.85, optional: true}
    brush_teeth: {start: [21:30, 22:10], lasts: [3min, 6min]}

office_worker:
  activities:
    sleep: {start: [22:30, 23:50], until: [06:10, 06:50], days: [sun, mon, tue, wed, thu]}
    long_sleep: {do: sleep, label: sleep, start: [22:50, 00:40], until: [07:30, 09:30], days: [fri, sat]}
    # Due during sleep, so it comes straight after.
    first_toilet: {do: toilet, label: toilet, start: 05:30, lasts: [3min, 5min], chance: 0.9, patience: 5h}
    toilet: {start: [06:20, 23:00], times: 5, lasts: [3min, 5min]}
    shower: {start: [06:25, 06:55], lasts: [12min, 20min], chance: 0.95}
    breakfast: {start: [06:55, 07:20], lasts: [12min, 22min], chance: 0.9, meal: true}
    work: {do: go_out, start: [07:30, 08:10], until: [16:15, 18:00], days: weekdays, chance: 0.96}
    clean: {start: [10:00, 11:30], lasts: [30min, 70min], days: [sat], chance: 0.8}
    lunch: {start: [12:00, 13:30], lasts: [20min, 40min], days: weekend, meal: true}
    outing: {do: go_out, start: [13:30, 15:00], lasts: [1h, 3h], days: weekend, chance: 0.8, rain: 0.5}
    dinner: {start: [18:10, 19:30], lasts: [40min, 70min], chance: 0.9, meal: true}
    wash_dishes: {start: [19:30, 20:10], lasts: [6min, 14min], chance: 0.7, optional: true}
    exercise: {do: go_out, start: [19:40, 20:20], lasts: [40min, 80min], days: [tue, thu], chance: 0.7, rain: 0.4, dark: 0.7}
    watch_tv: {start: [20:20, 21:10], lasts: [40min, 110min], chance: 0.7, optional: true}
    brush_teeth: {start: [22:10, 22:40], lasts: [3min, 6min]}

remote_worker:
  like: office_worker
  without: [work]
  activities:
    sleep: {start: [22:50, 00:20], until: [06:50, 08:00]}
    shower: {start: [07:10, 08:00], chance: 0.85}
    breakfast: {start: [07:45, 08:30]}
    morning_work: {do: desk_work, label: work, start: [08:30, 09:15], until: [11:45, 12:30], days: weekdays}
    lunch: {start: [12:00, 13:00], days: daily}
    afternoon_work: {do: desk_work, label: work, start: [13:00, 13:40], until: [16:00, 17:30], days: weekdays}
    outing: {optional: true}
    exercise: {optional: true}
    brush_teeth: {start: [22:30, 23:00]}

student:
  activities:
    sleep: {start: [23:45, 01:45], until: [07:45, 09:45]}
    # Due during sleep, so it comes straight after.
    first_toilet: {do: toilet, label: toilet, start: 05:30, lasts: [3min, 5min], chance: 0.9, patience: 5h}
    toilet: {start: [08:00, 23:30], times: 5, lasts: [3min, 5min]}
    shower: {start: [08:00, 09:30], lasts: [12min, 25min], chance: 0.75}
    breakfast: {start: [08:40, 09:50], lasts: [10min, 20min], chance: 0.6, meal: true}
    lectures: {do: go_out, start: [09:30, 10:30], lasts: [3h, 6h], days: weekdays, chance: 0.85, rain: 0.85}
    lunch: {start: [12:30, 15:00], lasts: [15min, 30min], chance: 0.7, meal: true}
    study: {do: desk_work, start: [15:30, 17:30], lasts: [45min, 2h], chance: 0.7}
    dinner: {start: [18:30, 20:30], lasts: [30min, 55min], chance: 0.8, meal: true}
    night_out: {do: go_out, start: [20:30, 21:30], lasts: [2h, 4h], days: [fri, sat], chance: 0.6}
    watch_tv: {start: [21:30, 22:30], lasts: [40min, 2h], chance: 0.5, optional: true}
    brush_teeth: {start: [23:15, 23:45], lasts: [3min, 5min]}
