# What a household shares unasked. Each replaces the personas' activity of its name, and takes its
# members and its start from those who have that.
dinner:
  least: 2
  replaces: [wash_dishes]
  late_share: 0.35
  joint:
    who: all
    start: 00:00
    lasts: [22min, 48min]
    do: eat
    meal: true
    patience: 3h
    before: {do: cook_for_all, label: cook, lasts: [22min, 55min]}
    after: {do: clear_table, label: wash_dishes, lasts: [8min, 22min]}
    missed: {do: quick_dinner, label: dinner, lasts: [14min, 28min]}
bedtime:
  preferably: [parent]
  late_share: 0.85
  joint:
    who: all
    start: 00:00
    lasts: [18min, 32min]
    do: go_to_bed
    category: hygiene
    during: {do: look_after, label: put_to_bed}
playtime:
  preferably: [parent]
  late_share: 0.5
  joint:
    who: all
    start: 00:00
    lasts: [30min, 90min]
    days: weekend
    chance: 0.8
    do: play
    label: play
    during: {do: look_after, label: child_care}
