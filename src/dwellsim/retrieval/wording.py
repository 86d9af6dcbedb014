"""Puts a topic's conditions into words: a query, a description and a narrative."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from dwellsim.core.conditions import ValueTest
from dwellsim.retrieval import phrases
from dwellsim.retrieval.corpus import number_text
from dwellsim.retrieval.fields import NUMBER, EntityFields, one_line, spoken
from dwellsim.retrieval.topics import SearchTopic

#: Picks one of several wordings.
Pick = Callable[[Sequence[str]], str]
_LEVELS = {"thing": "thing", "sensor": "sensor", "subspace": "place"}
_WORDS = re.compile(r"[^\W\d_][^\W_]*([ -][^\W_]+)*")
#: A category or field with one of these words in it could be read as part of a condition.
_RESERVED = {"and", "that", "at", "of", "from", "to", "is", "has", "was", "last", "a", "an"}
_RESERVED |= {"above", "below", "over", "under", "equal", "holds", "reports", "shows", "free"}


class TopicWords(NamedTuple):
    """The three texts of a topic."""

    query: str
    description: str
    narrative: str


class WebVocabulary:
    """The words by which topics can name categories, fields and entities with no doubt."""

    def __init__(self, fields: Sequence[EntityFields]) -> None:
        self.names = {each.entity.id: one_line(each.entity.name) for each in fields}
        self._uses = Counter(name.casefold() for name in self.names.values())
        self._kinds = kinds = Counter((each.entity.level, each.category) for each in fields)
        self._nouns = Counter([*_LEVELS.values(), *(_noun(*kind) for kind in kinds)])
        self._units: dict[tuple[str, str], set[str]] = {}
        for group in ("attributes", "readings"):
            for name, _, unit in {value for each in fields for value in getattr(each, group)}:
                self._units.setdefault((group, name), set()).add(unit)
        #: A synonym is used only if nothing else has that word, as its name or as a synonym.
        self._known = {*self._nouns, *(name for _, name in self._units)}
        self._taken = Counter(s for word in self._known for s in phrases.SYNONYMS.get(word, ()))
        subspaces = {category for level, category in kinds if level == "subspace"}
        self._place = subspaces.pop() if len(subspaces) == 1 else None

    def is_unique(self, id: str) -> bool:
        name = self.names.get(id, "")
        return self._uses[name.casefold()] == 1 and '"' not in name

    def has_only_one(self, level: str, category: str | None) -> bool:
        return category is not None and self._kinds[level, category] == 1

    def can_name(self, level: str, category: str) -> bool:
        return self._nouns[_noun(level, category)] == 1 and is_plain(category)

    def can_test(self, group: str, name: str) -> bool:
        """A field can be compared only if all its values have one unit."""
        return len(self._units.get((group, name), ())) == 1 and is_plain(name)

    def unit(self, group: str, name: str) -> str:
        """It is empty if it could be read as part of another condition."""
        [unit, *others] = self._units.get((group, name), {""})
        return "" if others or re.search(r'["?,]|\b(and|at|that|to)\b', unit) else unit

    def words_for(self, word: str) -> list[str]:
        others = phrases.SYNONYMS.get(word, ())
        return [word, *(s for s in others if s not in self._known and self._taken[s] == 1)]

    def nouns(self, level: str, category: str | None) -> list[str]:
        if category is None and level == "subspace" and self._place:
            category = self._place if self.can_name(level, self._place) else None
        return self.words_for(_noun(level, category)) if category else [_LEVELS.get(level, level)]


def is_plain(words: str) -> bool:
    return bool(_WORDS.fullmatch(words)) and _RESERVED.isdisjoint(words.split())


def _noun(level: str, category: str) -> str:
    return f"{category} sensor" if level == "sensor" else category


def _article(noun: str) -> str:
    return "an" if noun[0] in "aeio" else "a"


class TopicWriter:
    """The writer of one topic's texts. `near_id` is the entity whose position `near` is."""

    def __init__(
        self,
        topic: SearchTopic,
        vocabulary: WebVocabulary,
        time: str,
        near_id: str | None = None,
        is_at_home: bool = False,
    ) -> None:
        self.topic, self.vocabulary, self.time = topic, vocabulary, time
        self.near_id, self.is_at_home = near_id, is_at_home
        self._pick: Pick = lambda wordings: wordings[0]

    def words(self, pick: Pick | None = None) -> TopicWords:
        """With no `pick`, the query is the topic's own text."""
        noun, does = self._need()
        description = f"Find every {noun}{does and f' that {does}'}, as of {self.time}."
        self._pick = pick or self._pick
        query = self._query() if pick else one_line(self.topic.text)
        return TopicWords(query, description, " ".join(self._narrative()))

    def _query(self) -> str:
        topic, pick = self.topic, self._pick
        if topic.entity:
            return pick(phrases.WHERE).format(name=self._name(topic.entity), time=self.time)
        noun, does = self._need()
        if self.is_at_home and self.vocabulary.has_only_one(topic.find, topic.category):
            for verb, opening in phrases.ABOUT_THE_ONLY_ONE.items():
                if does.startswith(f"{verb} "):
                    return f"It is {self.time}. {opening.format(noun=noun)}{does[len(verb) :]}?"
        frames = phrases.QUESTIONS_AT_HOME if self.is_at_home else phrases.QUESTIONS
        frame = phrases.ANY_THING if noun == "thing" else pick(frames)
        return frame.format(noun=noun, a=_article(noun), does=does, time=self.time)

    def _need(self) -> tuple[str, str]:
        """What is sought, and its conditions."""
        topic, nouns = self.topic, self.vocabulary.nouns
        noun = self._pick(nouns(topic.find, topic.category and spoken(topic.category)))
        does = " and ".join(self._conditions())
        if topic.answer in (None, topic.find):
            return noun, does
        link = phrases.BELONGS if self._is_answer_below() else phrases.HOLDS
        inner = link.format(a=_article(noun), noun=noun, does=does).removesuffix(" that ")
        return self._pick(nouns(topic.answer or "", None)), inner

    def _is_answer_below(self) -> bool:
        order = "zone", "space", "subspace", "thing", "sensor"
        return order.index(self.topic.answer or self.topic.find) > order.index(self.topic.find)

    def _conditions(self) -> Iterator[str]:
        topic, pick = self.topic, self._pick
        if topic.entity:
            yield f"is {self._name(topic.entity)}"
        if topic.words:
            yield f'mentions all of "{one_line(topic.words)}"'
        for name, test in topic.characteristics.items():
            yield self._test("attributes", phrases.ATTRIBUTE, spoken(name), test)
        for name, test in topic.reading.items():
            yield self._test("readings", phrases.READING, spoken(name), test)
        if topic.state:
            yield pick(phrases.STATES[topic.state])
        if seats := topic.free_seats:
            yield pick(phrases.FREE_SEATS).format(seats, "seat" if seats == 1 else "seats")
        yield from (self._since(spoken(name), test) for name, test in topic.last.items())
        if topic.came_from:
            frames = phrases.TAKEN_FROM if self.is_at_home else phrases.CAME_FROM
            yield pick(frames).format(name=self._name(topic.came_from))
        if topic.inside:
            is_at_a_stop = topic.state == "stationary" and not self.is_at_home
            yield pick(phrases.AT_A_STOP if is_at_a_stop else phrases.INSIDE).format(
                name=self._name(topic.inside)
            )
        if topic.near:
            yield pick(phrases.NEAR).format(number_text(topic.within), name=self._near())

    def _test(self, group: str, frames: Sequence[str], name: str, test: ValueTest) -> str:
        given = {key: value for key, value in test if value is not None}
        unit, field = self.vocabulary.unit(group, name), self._pick(self.vocabulary.words_for(name))
        values = [_value(value, unit) for value in given.values()]
        idiom = name, test.equals or next(iter(given))
        is_idiom = group == "readings" and len(given) == 1 and idiom in phrases.READINGS_AT_HOME
        if self.is_at_home and is_idiom:
            return self._pick(phrases.READINGS_AT_HOME[idiom]).format(*values)
        if values[0].startswith('"') and list(given) == ["equals"]:
            words = values[0]
        else:
            words = self._pick(phrases.TESTS.get(tuple(given), [test.in_words()]))
            words = words.format(*values) if tuple(given) in phrases.TESTS else words
        return self._pick(frames).format(field=field, test=words)

    def _since(self, name: str, test: ValueTest) -> str:
        given = {key: value for key, value in test if value is not None}
        if name not in phrases.EVENTS or list(given) not in (["at_most"], ["above"]):
            return f"had its last {name} {test} minutes ago"
        [minutes] = given.values()
        count, unit = (
            (minutes / 60, "hour") if minutes % 60 == 0 and minutes > 60 else (minutes, "minute")
        )
        span = f"{number_text(count)} {unit}{'s' * (count != 1)}"
        happened = self._pick((phrases.EVENTS_AT_HOME if self.is_at_home else phrases.EVENTS)[name])
        if "at_most" in given:
            return self._pick(phrases.RECENT).format(happened=happened, span=span)
        happened = f"last {happened}".replace("last was ", "was last ")
        return self._pick(phrases.LONG_AGO).format(happened=happened, span=span)

    def _name(self, id: str) -> str:
        return f'"{self.vocabulary.names.get(id, id)}"'

    def _near(self) -> str:
        return self._name(self.near_id) if self.near_id else f"the position {self.topic.near}"

    def _narrative(self) -> Iterator[str]:
        topic, met = self.topic, "; ".join(self._fields())
        if topic.answer in (None, topic.find):
            yield f"A document is relevant if its time is {self.time}, and: {met}."
        else:
            link = "is in" if self._is_answer_below() else "holds"
            yield f"A document is relevant if its time is {self.time}, its level is {topic.answer},"
            yield f"and it {link} an entity of which all this is true: {met}."
        yield "The same entity at another time is not relevant."
        if topic.near:
            thirds = (number_text(float(f"{topic.within * n / 3:.4g}")) for n in (1, 2))
            yield "The grade is 3 below {} m, 2 below {} m, and 1 beyond.".format(*thirds)
        elif topic.state == "offline":
            yield "The grade is 3."
        else:
            yield "The grade is 3, or 1 for what cannot be reached."

    def _fields(self) -> Iterator[str]:
        topic = self.topic
        yield f"its level is {topic.find}"
        plain = {"category": topic.category and spoken(topic.category), "state": topic.state}
        yield from (f"its {key} is {value}" for key, value in plain.items() if value)
        links = {"it is": topic.entity, "it is in": topic.inside, "it came from": topic.came_from}
        yield from (f"{link} {self._name(id)}" for link, id in links.items() if id)
        if topic.words:
            yield f'its texts have all the words "{one_line(topic.words)}"'
        for group, tests in (("attribute", topic.characteristics), ("reading", topic.reading)):
            yield from (f"its {group} {spoken(name)} is {test}" for name, test in tests.items())
        for name, test in topic.last.items():
            minutes = str(test).replace("above", "more than").replace("below", "less than")
            yield f"its last {spoken(name)} was {minutes} minutes ago"
        if topic.free_seats:
            yield f"its free seats are at least {topic.free_seats}"
        if topic.near:
            yield f"it is at most {number_text(topic.within)} m from {self._near()}"


def _value(value: float | str, unit: str) -> str:
    """A number with its unit, or else a text in quotes."""
    if isinstance(value, str) and not re.fullmatch(NUMBER, value):
        return f'"{one_line(value)}"'
    return f"{number_text(float(value))} {unit}".rstrip()
