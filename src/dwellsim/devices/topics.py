"""MQTT's rule for which topics a filter takes in (MQTT 3.1.1, section 4.7)."""


def topic_matches(pattern: str, topic: str) -> bool:
    if topic[:1] == "$" and pattern[:1] in "+#":
        return False
    levels, wanted = topic.split("/"), pattern.split("/")
    for index, level in enumerate(wanted):
        if level == "#":
            return True
        if index == len(levels) or level not in ("+", levels[index]):
            return False
    return len(levels) == len(wanted)
