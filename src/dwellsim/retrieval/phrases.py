"""The words in which a topic can say each condition. docs/reference/topics.md lists them all.

The first of each list is the plainest, and a topic's description uses it.
"""

#: {noun} is what is sought, {a} its article, and {does} its conditions.
QUESTIONS = (
    "Which {noun} {does} at {time}?",
    "Is there {a} {noun} that {does} at {time}?",
    "Find {a} {noun} that {does}, as of {time}.",
    "It is {time}. I need {a} {noun} that {does}.",
    "{noun} that {does}, {time}",
)
#: What a resident would say.
QUESTIONS_AT_HOME = (QUESTIONS[0], "It is {time}. Which {noun} {does}?", QUESTIONS[1])
#: How a resident asks about the only thing of its kind, by the first words of the condition.
ABOUT_THE_ONLY_ONE = {
    "is": "Is the {noun}",
    "was": "Was the {noun}",
    "has been": "Has the {noun} been",
    "has": "Does the {noun} have",
    "had": "Did the {noun} have",
    "uses": "Does the {noun} use",
    "runs": "Does the {noun} run",
    "reports": "Does the {noun} report",
    "shows": "Does the {noun} show",
}
ANY_THING = "What {does} at {time}?"
WHERE = ("Where is {name} at {time}?", "It is {time}. Where can I find {name}?")

#: Other words for a category or a field.
SYNONYMS = {
    "bicycle": ("bike", "cycle"),
    "bike": ("bicycle", "cycle"),
    "car": ("automobile", "motor car"),
    "scooter": ("kick scooter",),
    "lorry": ("truck",),
    "truck": ("lorry",),
    "taxi": ("cab",),
    "tram": ("streetcar",),
    "bus route": ("bus line",),
    "station": ("terminal",),
    "dock": ("docking point",),
    "bin": ("rubbish bin", "trash can"),
    "glucometer": ("blood sugar meter",),
    "oximeter": ("blood oxygen meter",),
    "ecg": ("electrocardiograph",),
    "pill box": ("pill organiser",),
    "pressure monitor": ("blood pressure meter",),
    "fridge": ("refrigerator",),
    "stove": ("cooker", "hob"),
    "sofa": ("couch", "settee"),
    "tv": ("television",),
    "washer": ("washing machine",),
    "cabinet": ("cupboard",),
    "colour": ("color",),
    "color": ("colour",),
    "make": ("manufacturer", "brand"),
    "gears": ("speeds",),
    "payload": ("load capacity",),
    "year": ("year built",),
    "passengers": ("passenger capacity",),
    "battery": ("charge",),
    "quantity": ("amount",),
    "heart rate": ("pulse",),
    "co": ("carbon monoxide",),
    "co2": ("carbon dioxide",),
    "no2": ("nitrogen dioxide",),
    "humidity": ("moisture",),
    "illuminance": ("brightness",),
}

ATTRIBUTE = ("has {field} {test}", "is listed with {field} {test}")
READING = ("reports {field} {test}", "shows {field} {test}")
#: By the keys of the test.
TESTS = {
    ("equals",): ("of exactly {0}", "equal to {0}"),
    ("above",): ("above {0}", "over {0}", "of more than {0}"),
    ("below",): ("below {0}", "under {0}", "of less than {0}"),
    ("at_least",): ("of at least {0}", "of no less than {0}"),
    ("at_most",): ("of at most {0}", "of no more than {0}"),
    ("at_least", "at_most"): ("from {0} to {1}",),
}
STATES = {
    "stationary": ("is stationary", "is standing still", "is at a standstill"),
    "moving": ("is moving", "is under way", "is on the move"),
    "offline": ("is offline", "is out of contact", "cannot be reached"),
    "active": ("is active", "is working"),
    "impaired": ("is impaired", "is broken", "is out of order"),
}
FREE_SEATS = ("has at least {0} free {1}", "has room for {0} more")
INSIDE, AT_A_STOP = ("is in {name}",), ("is at {name}", "is in {name}")
NEAR = ("is within {0} m of {name}", "is no more than {0} m from {name}")
CAME_FROM = ("last departed from {name}", "came from {name}")
TAKEN_FROM = ("was last taken from {name}",)
HOLDS, BELONGS = "holds {a} {noun} that {does}", "belongs to {a} {noun} that {does}"

#: For each type of event, and for some states of readings, what happened.
EVENTS = {
    "arrival": ("arrived", "turned up"),
    "departure": ("departed", "set off"),
    "disconnection": ("was disconnected", "lost its connection"),
    "reconnection": ("was reconnected", "came back online"),
    "refusal": ("was refused", "was turned away"),
    "failure": ("failed", "broke down"),
    "repair": ("was repaired", "was mended"),
    "motion on": ("had movement", "had someone moving"),
    "light on": ("had the light on",),
    "contact open": ("was open",),
    "switch on": ("was switched on",),
    "pressure on": ("was occupied",),
    "item absent": ("was taken out",),
}
EVENTS_AT_HOME = EVENTS | {"arrival": ("was put down",), "departure": ("was picked up",)}
RECENT = ("{happened} in the last {span}", "{happened} within the past {span}")
#: Here "last" is put into what happened: "last arrived", or "was last repaired".
LONG_AGO = ("{happened} more than {span} ago", "{happened} over {span} ago")

#: What a resident says of a reading, by its property and its state or test.
READINGS_AT_HOME = {
    ("motion", "ON"): ("has movement", "has someone moving"),
    ("light", "ON"): ("has the light on", "is lit"),
    ("light", "OFF"): ("has the light off",),
    ("contact", "OPEN"): ("is open", "has been left open"),
    ("contact", "CLOSED"): ("is shut", "is closed"),
    ("switch", "ON"): ("is switched on", "has been left on"),
    ("switch", "OFF"): ("is switched off",),
    ("pressure", "ON"): ("is occupied", "has someone on it"),
    ("pressure", "OFF"): ("is free", "has nobody on it"),
    ("item", "ABSENT"): ("is taken out",),
    ("item", "PRESENT"): ("is put away",),
    ("temperature", "above"): ("is warmer than {0}",),
    ("temperature", "below"): ("is colder than {0}", "is cooler than {0}"),
    ("humidity", "above"): ("is more humid than {0}",),
    ("humidity", "below"): ("is drier than {0}",),
    ("co2", "above"): ("is stuffier than {0}",),
    ("co2", "below"): ("is fresher than {0}",),
    ("illuminance", "above"): ("is brighter than {0}",),
    ("illuminance", "below"): ("is darker than {0}",),
    ("power", "above"): ("uses more than {0}",),
    ("power", "below"): ("uses less than {0}",),
    ("flow", "above"): ("runs more water than {0}",),
}
