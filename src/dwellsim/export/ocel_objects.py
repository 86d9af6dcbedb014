"""The objects of an OCEL log: people, sensors, rooms, furniture and things."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from dwellsim.core.errors import InputError
from dwellsim.export.job import ExportJob
from dwellsim.messages.tables import PEOPLE, SENSORS
from dwellsim.scenario.loading import load_plan
from dwellsim.space.layout import NO_ROOM
from dwellsim.space.site import Site

#: A relationship: its qualifier, and the id of the object that it leads to.
Tie = tuple[str, str]


class OcelObject(NamedTuple):
    """An object of the log. Its id is TYPE:NAME."""

    type: str
    attributes: dict[str, str | int]
    ties: list[Tie]


class OcelObjects:
    """All objects of one run's log, by id in `found`."""

    def __init__(self, job: ExportJob) -> None:
        self.job, self.found = job, dict[str, OcelObject]()
        self.site = _site_of(job)
        #: The object that each sensor is on, if any.
        self.hosts: dict[str, str] = {}
        self._add_people()
        self._add_sensors()
        for name in job.run.info.get("things", []):
            self.add("thing", name)
        if self.site:
            self._add_plan(self.site)

    def add(self, type_: str, name: str, ties: Iterable[Tie] = (), **known: object) -> str:
        """Add an object or add to it, and return its id. What is None is left out."""
        id_ = f"{type_}:{name}"
        found = self.found.setdefault(id_, OcelObject(type_, {}, []))
        found.attributes.update({k: v for k, v in known.items() if isinstance(v, str | int)})
        found.ties.extend(tie for tie in ties if tie not in found.ties)
        return id_

    def of_subject(self, family: str, subject: str) -> str:
        """The id of what an incident happened to. An alert, for one, is of the whole building."""
        usual = ("sensor", "person") if family == "fault" else ("person", "sensor", "room")
        for type_ in usual:
            if f"{type_}:{subject}" in self.found:
                return f"{type_}:{subject}"
        if family in ("fault", "change"):
            return self.add("device", subject)
        return self.add("building", self.job.run.name)

    def _add_people(self) -> None:
        for name in self.job.people():
            self.add("person", name)
        if self.job.has_table(PEOPLE):
            query = "SELECT agent, role, persona, age FROM people"
            for name, role, persona, age in self.job.rows(query):
                self.add("person", name, role=role, persona=persona, age=age)

    def _add_sensors(self) -> None:
        places: dict[str, tuple[str | None, str | None]] = {
            name: (about["room"], None) for name, about in self.job.run.sensors.items()
        }
        if self.job.has_table(SENSORS):
            query = "SELECT sensor, room, object, object_kind FROM sensors WHERE floor IS NOT NULL"
            for sensor, room, host, kind in self.job.rows(query):
                places[sensor] = room, host and self.add("object", host, kind=kind)
                self.hosts |= {sensor: host} if host else {}
        for name, (room, host) in places.items():
            ties = [("location", self.add("room", room))] if room else []
            ties += [("on", host)] if host else []
            self.add("sensor", name, ties, kind=self.job.run.sensors[name]["type"])

    def _add_plan(self, site: Site) -> None:
        kinds = zip(site.plan.layout.rooms, site.plan.room_kinds, strict=True)
        rooms = [self.add("room", name, kind=kind) for name, kind in kinds]
        for each in site.plan.fixtures:
            is_opening = each.family in ("door", "window")
            if is_opening or each.family == "object":
                ties = [("location", rooms[room]) for room in each.rooms if room != NO_ROOM]
                self.add("object", each.name, ties, kind=each.family if is_opening else each.kind)


def _site_of(job: ExportJob) -> Site | None:
    if job.run.info["building"]:
        with suppress(InputError):  # the tables can be exported without their scenario
            return load_plan(job.run.path).site
    return None
