"""The shapes of the large responses: sketches, frames and the palette.

The views build these as plain data, and the routes send them unchecked, which keeps frames quick.
They are declared here for the OpenAPI document, from which the studio's types are generated.
tests/server/test_shapes.py holds real responses against them.
"""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

_Point = tuple[float, float]
#: A rectangle as x, y, width and height; or a line as the latitude and longitude of each end.
_Box = tuple[float, float, float, float]


class PlanMark(TypedDict):
    """Something that has a place on the plan, in metres."""

    section: str
    name: str
    kind: str | None
    floor: int
    at: _Point | None
    corners: NotRequired[list[_Point]]
    body: NotRequired[list[_Box]]
    field: NotRequired[list[_Box]]
    #: The letter or two on its pin, if its kind has chosen them.
    glyph: NotRequired[str]
    hub: NotRequired[bool]
    carrier: NotRequired[str]
    #: The entry of the scenario that it comes from, if that entry makes several.
    group: NotRequired[str]


class PlanWall(TypedDict):
    """A straight piece of wall, or a door or window in one."""

    floor: int
    start: _Point
    end: _Point
    material: str
    kind: Literal["wall", "door", "window"]
    name: str | None


class PlanShapes(TypedDict):
    """A plan in metres. `crowds` has the floor, x and y of some people where the crowds start."""

    bounds: _Box
    floors: list[int]
    ground: dict[str, list[_Box]]
    walls: list[PlanWall]
    marks: list[PlanMark]
    crowds: list[tuple[int, float, float]]


class CoverageGrid(TypedDict):
    """For each floor, the strongest signal in each cell in dBm, row by row; 0 where is no floor."""

    columns: int
    cell: float
    sensitivity: float
    floors: dict[str, list[int]]


class MapPlaces(TypedDict):
    """A fleet's places, as columns."""

    name: list[str]
    level: list[str]
    latitude: list[float]
    longitude: list[float]
    seats: list[int | None]


class MapGateway(TypedDict):
    """One of a fleet's LoRaWAN gateways."""

    name: str
    latitude: float
    longitude: float


class FleetMapShapes(TypedDict):
    """A fleet's places, streets and routes. `things` names those that are drawn."""

    places: MapPlaces
    things: list[str]
    thing_count: int
    gateways: list[MapGateway]
    streets: list[_Box]
    routes: list[_Box]


class DiagramBox(TypedDict):
    """A model, sensor, topic or actuator in the diagram of the nodes."""

    id: int
    section: str
    name: str
    kind: str
    node: str | None


class NodeDiagram(TypedDict):
    """The nodes as boxes, and wires that join boxes by their ids."""

    boxes: list[DiagramBox]
    wires: list[tuple[int, int]]
    node_count: int


class ScenarioSketch(TypedDict):
    """A scenario as the studio draws it. A part that it lacks is null."""

    plan: PlanShapes | None
    coverage: CoverageGrid | None
    map: FleetMapShapes | None
    diagram: NodeDiagram | None


class PaletteSensor(TypedDict):
    """A type of sensor, and the `ways` in which it can be placed."""

    ways: list[str]
    about: str | None
    watches: bool
    attaches: bool


class PaletteRadio(TypedDict):
    """A radio that can be placed: the stem of its name, and its entry in the scenario."""

    stem: str
    entry: dict[str, Any]


class PaletteKinds(TypedDict):
    """The kinds of thing that can be put on a plan."""

    sensors: dict[str, PaletteSensor]
    objects: list[str]
    routines: list[str]
    radios: dict[str, PaletteRadio]


class StageSensor(TypedDict):
    """A sensor as in run.json, which may say more. With `pulses`, a reading lasts an instant."""

    type: str
    room: str | None
    states: list[str]
    properties: dict[str, str]
    initial: dict[str, Any]
    pulses: bool


class RunStage(TypedDict):
    """What a run's frames are drawn on."""

    sketch: ScenarioSketch | None
    sensors: dict[str, StageSensor]
    duration_s: float | None
    landmarks: list[tuple[float, str]]


class FramePace(TypedDict):
    """How a live run is going. A null speed is as fast as possible."""

    paused: bool
    speed: float | None


class FramePeople(TypedDict):
    """The people who are inside, as columns."""

    name: list[str]
    floor: list[int]
    x: list[float]
    y: list[float]
    doing: list[str]


class _FrameValues(TypedDict):
    time: list[float]
    value: list[float | None]
    text: list[str | None]


class FrameReadings(_FrameValues):
    """Each sensor's latest reading, as columns."""

    sensor: list[str]
    property: list[str]
    cause: list[str | None]
    active: list[bool]


class FrameSignals(_FrameValues):
    """The latest value on each port of the nodes' models, as columns."""

    model: list[str]
    port: list[str]


class FrameLinks(TypedDict):
    """Each radio's latest event with a hub, as columns."""

    time: list[float]
    radio: list[str]
    hub: list[str]
    event: list[str]
    rssi: list[float | None]


class FrameRoutes(TypedDict):
    """Each mesh radio's latest route, as columns. All but its name are null if it has none."""

    time: list[float]
    radio: list[str]
    next_hop: list[str | None]
    role: list[str | None]
    cost: list[int | None]
    hops: list[int | None]


class FramePackets(TypedDict):
    """The latest packet between each pair of radios, as columns."""

    time: list[float]
    source: list[str | None]
    target: list[str | None]
    size: list[int]
    payload: list[str | None]
    received: list[float | None]


class FramePortables(TypedDict):
    """The things of a building, as columns. One that is being carried has its carrier as `via`."""

    time: list[float]
    thing: list[str]
    space: list[str]
    via: list[str | None]
    state: list[str]


class FrameThings(TypedDict):
    """A fleet's things, as columns. Each is `share` of the way from `place` to `goal`.

    `gateway` got its latest packet. It is -1 if that was lost, and -2 if it has sent none.
    """

    gateway: list[int]
    place: list[int]
    goal: list[int]
    share: list[float]
    state: list[int]
    seated: list[int]


class FrameIncidents(TypedDict):
    """The incidents that are going on, as columns."""

    kind: list[str]
    subject: list[str]
    detail: list[str | None]


class RunFrame(TypedDict):
    """The state of everything at one moment of a run. Times are seconds from its start."""

    at: float
    live: NotRequired[FramePace]
    people: NotRequired[FramePeople]
    readings: NotRequired[FrameReadings]
    signals: NotRequired[FrameSignals]
    links: NotRequired[FrameLinks]
    routes: NotRequired[FrameRoutes]
    packets: NotRequired[FramePackets]
    portable: NotRequired[FramePortables]
    things: NotRequired[FrameThings]
    incidents: FrameIncidents
