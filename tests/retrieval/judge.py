"""A judge written from docs/reference/topics.md alone. It imports nothing of dwellsim.

It reads a query's text and `corpus.jsonl`, and tries every way to parse the query, so it also finds
a query that can be read in two ways. `python judge.py FOLDER` lists where a collection differs.
"""

import json
import math
import operator
import re
import sys
from collections import defaultdict
from pathlib import Path

NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
CODE = r"-?(0[0-9]|[0-9]{13})"
TIME = r"(?P<time>\d\d:\d\d(?::\d\d(?:\.\d+)?)? on \d{4}-\d\d-\d\d)"
NAME = r'"(?P<name>[^"]+)"'
FORMS = [
    rf"Which (?P<phrase>.+) at {TIME}\?",
    rf"Is there an? (?P<clause>.+) at {TIME}\?",
    rf"Find an? (?P<clause>.+), as of {TIME}\.",
    rf"It is {TIME}\. I need an? (?P<clause>.+)\.",
    rf"(?P<clause>.+), {TIME}",
    rf"It is {TIME}\. Which (?P<phrase>.+)\?",
    rf"It is {TIME}\. (?P<verb>Is|Was|Has|Does|Did) the (?P<question>.+)\?",
    rf"What (?P<conditions>.+) at {TIME}\?",
    rf"Where is {NAME} at {TIME}\?",
    rf"It is {TIME}\. Where can I find {NAME}\?",
]
#: A direct question's first word, and its word after the noun, give the start of its condition.
VERBS = {"Is": {"": "is "}, "Was": {"": "was "}, "Has": {"been ": "has been "}}
VERBS["Did"] = {"have ": "had "}
VERBS["Does"] = {"have ": "has "} | {f"{v} ": f"{v}s " for v in ("use", "run", "report", "show")}
TESTS = {
    "of exactly|equal to": operator.eq,
    "above|over|of more than": operator.gt,
    "below|under|of less than": operator.lt,
    "of at least|of no less than": operator.ge,
    "of at most|of no more than": operator.le,
}
VALUES = {
    "has movement|has someone moving": ("reading motion", "ON"),
    "has the light on|is lit": ("reading light", "ON"),
    "has the light off": ("reading light", "OFF"),
    "is open|has been left open": ("reading contact", "OPEN"),
    "is shut|is closed": ("reading contact", "CLOSED"),
    "is switched on|has been left on": ("reading switch", "ON"),
    "is switched off": ("reading switch", "OFF"),
    "is occupied|has someone on it": ("reading pressure", "ON"),
    "is free|has nobody on it": ("reading pressure", "OFF"),
    "is taken out": ("reading item", "ABSENT"),
    "is put away": ("reading item", "PRESENT"),
    "is stationary|is standing still|is at a standstill": ("state", "stationary"),
    "is moving|is under way|is on the move": ("state", "moving"),
    "is offline|is out of contact|cannot be reached": ("state", "offline"),
    "is active|is working": ("state", "active"),
    "is impaired|is broken|is out of order": ("state", "impaired"),
}
COMPARISONS = {
    "is warmer than": ("temperature", operator.gt),
    "is colder than|is cooler than": ("temperature", operator.lt),
    "is more humid than": ("humidity", operator.gt),
    "is drier than": ("humidity", operator.lt),
    "is stuffier than": ("co2", operator.gt),
    "is fresher than": ("co2", operator.lt),
    "is brighter than": ("illuminance", operator.gt),
    "is darker than": ("illuminance", operator.lt),
    "uses more than": ("power", operator.gt),
    "uses less than": ("power", operator.lt),
    "runs more water than": ("flow", operator.gt),
}
HAPPENED = {
    "arrived|turned up|was put down": "arrival",
    "departed|set off|was picked up": "departure",
    "was disconnected|lost its connection": "disconnection",
    "was reconnected|came back online": "reconnection",
    "was refused|was turned away": "refusal",
    "failed|broke down": "failure",
    "was repaired|was mended": "repair",
    "had movement|had someone moving": "motion on",
    "had the light on": "light on",
    "was open": "contact open",
    "was switched on": "switch on",
    "was occupied": "pressure on",
    "was taken out": "item absent",
}
PAGE = Path(__file__).parents[2] / "docs" / "reference" / "topics.md"


def read_synonyms():
    section = PAGE.read_text("utf-8").split("### Synonyms")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (.+) \| (.+) \|$", section, re.MULTILINE)[1:]
    return {word: others.split(", ") for word, others in rows}


SYNONYMS = read_synonyms()


class Document:
    """The lines of one entry of the corpus."""

    def __init__(self, entry):
        self.id, self.fields = entry["_id"], defaultdict(list)
        for line in entry["text"].split("\n"):
            field, value = line.split(":", 1)
            self.fields[field].append(value.removeprefix(" "))
        (self.level,), (self.time,) = self["level"], self["time"]
        self.above = self.ids("in")

    def __getitem__(self, field):
        return self.fields.get(field, [])

    def ids(self, field):
        return [re.fullmatch(r".*\((\S+)\)", line)[1] for line in self[field]]

    def numbers(self, field):
        values = (v for v in self[field] if not ("attribute" in field and re.match(CODE, v)))
        found = (re.fullmatch(rf"({NUMBER})(?: (.+))?", value) for value in values)
        return [(float(each[1]), each[2]) for each in found if each]

    def metres_to(self, other):
        if not (self["position"] and other["position"]):
            return math.inf
        (a, b), (c, d) = (
            [math.radians(float(part)) for part in each["position"][0].split(",")]
            for each in (self, other)
        )
        h = math.sin((c - a) / 2) ** 2 + math.cos(a) * math.cos(c) * math.sin((d - b) / 2) ** 2
        return 2 * 6_371_000 * math.asin(math.sqrt(h))


def splits(text, separator):
    """Each way to cut the text in two at a separator that is not in quotes."""
    for found in re.finditer(f"(?={separator})", text):
        if text.count('"', 0, found.start()) % 2 == 0:
            yield text[: found.start()], text[found.start() + len(separator) :]


def meanings(word, known):
    return [word] if word in known else [k for k in known if word in SYNONYMS.get(k, [])]


class Moment:
    """The documents of one time. Each method that parses yields one result for each reading."""

    def __init__(self, documents):
        self.documents = {each.id: each for each in documents}
        self.levels, self.names = defaultdict(set), defaultdict(list)
        for each in documents:
            for category in each["category"]:
                self.levels[category].add(each.level)
            for name in each["name"]:
                self.names[name.casefold()].append(each)
        self.fields = {field for each in documents for field in each.fields}

    def named(self, name):
        (only,) = self.names[name.casefold()]
        return only

    def nouns(self, noun):
        everything = self.documents.values()
        if level := {"thing": "thing", "sensor": "sensor", "place": "subspace"}.get(noun):
            yield [each for each in everything if each.level == level]
            return
        for word, levels in (noun, {"thing", "subspace"}), (noun[:-7], {"sensor"}):
            if word != noun and not noun.endswith(" sensor"):
                continue
            for category in meanings(word, [c for c, at in self.levels.items() if at & levels]):
                found = [d for d in everything if d.level in levels and category in d["category"]]
                assert len({each.level for each in found}) == 1, f"two levels share {category}"
                yield found

    def answers(self, form):
        """Yields the grade of each relevant id."""
        if "name" in form:
            thing = self.named(form["name"])
            assert thing.level == "thing"
            grade = 1 if thing["reachable"] == ["no"] else 3
            yield {id: grade for id in thing.above if self.documents[id].level == "subspace"}
        elif "question" in form:
            for after, start in VERBS[form["verb"]].items():
                for noun, rest in splits(form["question"], f" {after}"):
                    for condition in self.condition(start + rest):
                        for (only,) in self.nouns(noun):
                            yield graded([only], [condition])
        elif "conditions" in form:
            yield from self.phrase("thing " + form["conditions"], " ")
        elif "phrase" in form:
            yield from self.phrase(form["phrase"], " ")
        else:
            yield from self.phrase(form["clause"], " that ")

    def phrase(self, text, separator):
        for noun, rest in splits(text, separator):
            for candidates in self.nouns(noun):
                yield from self.other_level(candidates, rest)
                for conditions in self.conditions(rest):
                    yield graded(candidates, conditions)

    def other_level(self, candidates, text):
        if not (found := re.fullmatch(r"(holds|belongs to) an? (.+)", text)):
            return
        for inner in self.phrase(found[2], " that "):
            if found[1] == "holds":
                pairs = [(up, g) for id, g in inner.items() for up in self.documents[id].above]
            else:
                pairs = [(d.id, inner[up]) for d in candidates for up in d.above if up in inner]
            ids = {each.id for each in candidates}
            yield {id: g for id, g in sorted(pairs, key=lambda pair: pair[1]) if id in ids}

    def conditions(self, text):
        yield from ([only] for only in self.condition(text))
        for first, rest in splits(text, " and "):
            for condition in self.condition(first):
                yield from ([condition, *others] for others in self.conditions(rest))

    def condition(self, text):
        """Yields a test of a document, and what it means for the grade, if anything."""
        for words, (field, value) in VALUES.items():
            if re.fullmatch(words, text):
                yield is_text(field, value), "offline" if value == "offline" else None
        for words, (field, compare) in COMPARISONS.items():
            if found := re.fullmatch(rf"(?:{words}) ({NUMBER})(?: (.+))?", text):
                yield from self.number(f"reading {field}", [(compare, found[1], found[2])])
        if found := re.fullmatch(r"(has|is listed with|reports|shows) (.+)", text):
            prefix = "reading " if found[1] in ("reports", "shows") else "attribute "
            known = [field[len(prefix) :] for field in self.fields if field.startswith(prefix)]
            for word, test in splits(found[2], " "):
                for field in meanings(word, known):
                    yield from self.test(prefix + field, test)
        if found := re.fullmatch(r"has at least (\d+) free seats?|has room for (\d+) more", text):
            yield from self.number("free seats", [(operator.ge, found[1] or found[2], None)])
        yield from self.place(text)
        yield from history(text)

    def test(self, field, text):
        if found := re.fullmatch(r'"([^"]*)"', text):
            yield is_text(field, found[1]), None
        for words, compare in TESTS.items():
            if found := re.fullmatch(rf"(?:{words}) ({NUMBER})(?: (.+))?", text):
                yield from self.number(field, [(compare, found[1], found[2])])
        if found := re.fullmatch(rf"from ({NUMBER})(?: (.+))? to ({NUMBER})(?: (.+))?", text):
            limits = [(operator.ge, found[1], found[2]), (operator.le, found[3], found[4])]
            yield from self.number(field, limits)

    def number(self, field, limits):
        units = {unit for each in self.documents.values() for _, unit in each.numbers(field)}
        if all(unit is None or unit in units for _, _, unit in limits):
            assert len(units) == 1, f"{field} has the units {units}"
            yield is_number(field, [(compare, float(n)) for compare, n, _ in limits]), None

    def place(self, text):
        if found := re.fullmatch(rf"is (?:in|at) {NAME}", text):
            above = self.named(found["name"]).id
            yield (lambda d: above in d.above), None
        if found := re.fullmatch(rf"(?:last departed|came|was last taken) from {NAME}", text):
            origin = self.named(found["name"]).id
            yield (lambda d: origin in d.ids("came from")), None
        near = rf"is (?:within ({NUMBER}) m of|no more than ({NUMBER}) m from) {NAME}"
        if found := re.fullmatch(near, text):
            centre, radius = self.named(found["name"]), float(found[1] or found[2])
            yield (lambda d: d.metres_to(centre) <= radius), (centre, radius)


def is_text(field, text):
    return lambda d: text.casefold() in map(str.casefold, d[field])


def is_number(field, limits):
    return lambda d: any(all(test(n, limit) for test, limit in limits) for n, _ in d.numbers(field))


def history(text):
    span = rf"({NUMBER}) (minutes|hours)"
    for words, event in HAPPENED.items():
        last = "|".join(re.sub("^(was )?", r"\1last ", each) for each in words.split("|"))
        for pattern, compare in (
            (rf"(?:{words}) (?:in the last|within the past) {span}", operator.le),
            (rf"(?:{last}) (?:more than|over) {span} ago", operator.gt),
        ):
            if found := re.fullmatch(pattern, text):
                minutes = float(found[1]) * (60 if found[2] == "hours" else 1)
                yield is_number(f"last {event}", [(compare, minutes)]), None


def graded(candidates, conditions):
    marks = [mark for _, mark in conditions if mark]
    circles = [mark for mark in marks if mark != "offline"]
    assert len(circles) <= 1, "two distances"

    def grade(document):
        for centre, radius in circles:
            share = document.metres_to(centre) / radius
            return 3 if share < 1 / 3 else 2 if share < 2 / 3 else 1
        return 3 if marks or document["reachable"] != ["no"] else 1

    return {d.id: grade(d) for d in candidates if all(test(d) for test, _ in conditions)}


def entries(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


class Judge:
    """Judges queries against a corpus, given as its entries."""

    def __init__(self, corpus):
        by_time = defaultdict(list)
        for document in map(Document, corpus):
            by_time[document.time].append(document)
        self.moments = {time: Moment(documents) for time, documents in by_time.items()}

    def grades(self, text):
        forms = [found.groupdict() for form in FORMS if (found := re.fullmatch(form, text))]
        readings = [each for form in forms for each in self.moments[form["time"]].answers(form)]
        assert len(readings) == 1, f"it has {len(readings)} readings"
        return readings[0]


def judgements(folder):
    """The collection's own grades, from all its splits."""
    grades = defaultdict(dict)
    for path in Path(folder).glob("qrels/*.tsv"):
        for line in path.read_text("utf-8").splitlines()[1:]:
            topic, document, grade = line.split("\t")
            grades[topic][document] = int(grade)
    return grades


def disagreements(folder):
    """A line for each query that the judge cannot read, or grades otherwise."""
    judge, theirs = Judge(entries(Path(folder, "corpus.jsonl"))), judgements(folder)
    for query in entries(Path(folder, "queries.jsonl")):
        try:
            ours = judge.grades(query["text"])
        except (AssertionError, ValueError) as error:
            yield f"{query['text']}: {error}"
            continue
        if differing := set(ours.items()) ^ set(theirs[query["_id"]].items()):
            yield f"{query['text']}: {[(*d, d[0] in ours) for d in sorted(differing)[:4]]}"


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        found, own = list(disagreements(folder)), judgements(folder)
        counts = f"{len(own)} topics, {sum(map(len, own.values()))} judgements"
        print(f"{folder}: {counts}, {len(found)} disagreements", *found[:12], sep="\n  ")
