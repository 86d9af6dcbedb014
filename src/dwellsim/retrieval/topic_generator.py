"""Generates topics that suit a web, each with at least one relevant document.

A topic is made from one entity, its model. Conditions are drawn from what is true of the model,
until few enough others meet them too.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from dwellsim.devs import Stream
from dwellsim.retrieval.conditions import ConditionDrawer, Conditions, is_in_a_building
from dwellsim.retrieval.fields import EntityFields
from dwellsim.retrieval.judging import GRADES, TopicJudge
from dwellsim.retrieval.topics import SearchTopic
from dwellsim.retrieval.wording import TopicWords, TopicWriter, WebVocabulary

#: A topic gets more conditions while it has more answers than the first, and never has more
#: than the second.
_FEW_ANSWERS, _MOST_ANSWERS, _MOST_CONDITIONS = 20, 100, 4
#: A further condition leaves at most this share of the answers.
_WORTH_SAYING = 0.8
#: Once so many tries in a row have given no new need of a kind, the web has no more.
_MOST_TRIES = 200
#: Nothing is this near to the edge of a grade, so any usual formula for distance gives the same.
_CLEAR_SHARE, _CLEAR_M = 0.006, 0.05
#: The level of a model is one of these, at random.
_LEVELS = ("thing", "thing", "thing", "subspace", "subspace", "sensor")


class GeneratedTopic(NamedTuple):
    """A topic with its texts and judgements. `kind` is that of its first condition."""

    kind: str
    topic: SearchTopic
    words: TopicWords
    grades: dict[str, int]


def need_of(topic: SearchTopic) -> str:
    """It is the same for two topics that differ only in their time and wording."""
    return topic.model_dump_json(exclude_defaults=True, exclude={"text"})


class TopicGenerator:
    """The generator of topics for one moment."""

    def __init__(self, judge: TopicJudge, time: str, stream: Stream) -> None:
        self.judge, self.time, self.stream = judge, time, stream
        self.vocabulary = WebVocabulary(judge.fields)
        self.drawer = drawer = ConditionDrawer(judge.fields, self.vocabulary, stream)
        self.models = {
            level: [group for (its_level, _), group in drawer.groups.items() if its_level == level]
            for level in _LEVELS
        }
        self.further = [drawer.attribute, drawer.range, drawer.place, drawer.state, drawer.history]
        self.kinds = {draw.__name__: draw for draw in (*self.further, drawer.level)}
        self.asked: set[str] = set()

    def topics(self, count: int) -> list[GeneratedTopic]:
        """Topics of each kind in turn. A small web may give fewer than `count`."""
        return list(islice(self._all_topics(), count))

    def _all_topics(self) -> Iterator[GeneratedTopic]:
        kinds = list(self.kinds)
        while kinds:
            kind = kinds.pop(0)
            if found := next(filter(None, (self._topic(kind) for _ in range(_MOST_TRIES))), None):
                kinds.append(kind)
                yield found

    def _topic(self, kind: str) -> GeneratedTopic | None:
        pick = self.drawer.pick
        if not (groups := self.models[pick(_LEVELS)]):
            return None
        model = pick(pick(groups))
        if not (first := self.kinds[kind](model)) or not (given := self._completed(model, first)):
            return None
        topic = self._validated(given)
        if (need := need_of(topic)) in self.asked or not self._is_clear_of_edges(topic):
            return None
        self.asked.add(need)
        if not 0 < len(grades := self.judge.grades(topic)) <= _MOST_ANSWERS:
            return None
        is_home = is_in_a_building(model)
        writer = TopicWriter(topic, self.vocabulary, self.time, given.get("near"), is_home)
        return GeneratedTopic(kind, topic, writer.words(pick), grades)

    def _completed(self, model: EntityFields, first: Conditions) -> Conditions | None:
        """With the model's level and category, and further conditions."""
        level, is_home = model.entity.level, is_in_a_building(model)
        given = first | {"find": level}
        if "entity" in given:
            return given
        is_on_a_door = model.category == "contact" and model.ancestors[0].level == "subspace"
        if is_home and level == "sensor" and not is_on_a_door:
            return None  # a resident asks about rooms, things, doors and windows
        is_about_any_thing = is_home and level == "thing" and "reading" in first
        if not (is_about_any_thing and self.stream.below(2)):  # "What is switched on?"
            if not self.vocabulary.can_name(level, model.category):
                return None
            given["category"] = model.category
        wanted, count = 1 + (self.stream.below(6 if is_home else 3) == 0), 1
        answers = self._answers(given)
        for _ in range(4 * _MOST_CONDITIONS):
            if count == _MOST_CONDITIONS or (count >= wanted and answers <= _FEW_ANSWERS):
                break
            more = self.drawer.pick(self.further)(model)
            if not (merged := more and _merged(given, more)):
                continue
            if (fewer := self._answers(merged)) <= _WORTH_SAYING * answers:
                given, answers, count = merged, fewer, count + 1
        return given

    def _answers(self, given: Conditions) -> int:
        topic = self._validated(given)
        rows = self.judge.matches(topic)
        if isinstance(topic.near, tuple):
            return int((self.judge.metres(rows, topic.near) <= topic.within).sum())
        return len(rows)

    def _validated(self, given: Conditions) -> SearchTopic:
        tests = {k: dict(sorted(each.items())) for k, each in given.items() if type(each) is dict}
        near = {"near": self.drawer.landmarks[given["near"]]} if "near" in given else {}
        return SearchTopic.model_validate(given | tests | near | {"text": "-"})

    def _is_clear_of_edges(self, topic: SearchTopic) -> bool:
        if not isinstance(topic.near, tuple):
            return True
        far = self.judge.metres(self.judge.matches(topic), topic.near)
        edges = topic.within * np.arange(1, GRADES + 1) / GRADES
        return bool((abs(far[:, None] - edges) > _CLEAR_SHARE * edges + _CLEAR_M).all())


def _merged(given: Conditions, more: Conditions) -> Conditions | None:
    """Both sets of conditions, or None if `more` adds nothing or tests something again."""
    if _tested(given) & _tested(more):
        return None
    merged = dict(given)
    for key, value in more.items():
        if isinstance(value, dict):
            merged[key] = given.get(key, {}) | value
        elif merged.setdefault(key, value) != value:
            return None
    names_its_answer = "in" in merged and ("near" in merged or merged.get("answer") == "subspace")
    return None if merged == given or names_its_answer else merged


def _tested(given: Conditions) -> set[str]:
    """The fields that it tests. A state in the past, such as "light on", counts as its reading."""
    past = {name.partition(" ")[0] for name in given.get("last", ())}
    return {*given.get("characteristics", ()), *given.get("reading", ()), *past}
