// Whatever was clicked: its state, its latest rows, and what can be done to it in a live run.
import { X } from "lucide-preact";
import { post, rowsOf, url, type Answer, type Frame, type Stage, type Status } from "../api";
import { holds } from "../plan/geometry";
import { partsOf } from "../plan/items";
import { AnswerTable } from "../results/Sql";
import { useLoad, useThrottled } from "../shell/hooks";
import { Action, IconButton } from "../shell/widgets";
import { number, spaced } from "../shell/format";
import { SpotField } from "./LivePlan";
import { pathFrom, routesIn } from "./meshRoutes";
import type { Viewing } from "./RunPicture";
import { linksIn, portableIn, readingsIn, signalsIn, stocksIn, whereIs } from "./states";

const WHEN = "strftime(time, '%H:%M:%S') AS clock";
const VALUE = "coalesce(text, round(value, 3)::VARCHAR) AS value";
const SO_FAR = "time <= to_timestamp($2)";
const latest = (columns: string, rows: string) =>
  `SELECT ${WHEN}, ${columns} FROM ${rows} AND ${SO_FAR} ORDER BY time DESC LIMIT 8`;
/** $1 is the name, and $2 the moment shown. */
const HISTORIES: Record<string, Record<string, string>> = {
  sensors: { "Latest readings": latest(`${VALUE}, cause`, "readings WHERE sensor = $1") },
  people: {
    "Latest activities": latest(
      "activity",
      "(SELECT start_time AS time, * FROM activities) WHERE agent = $1 AND depth = 0",
    ),
    Heard: latest("message, source", "news WHERE agent = $1"),
  },
  radios: {
    Packets: latest("target, received NOT NULL AS arrived, rssi", "packets WHERE source = $1"),
  },
  models: { "Latest signals": latest(`port, ${VALUE}`, "signals WHERE model = $1") },
  places: { "Latest events": latest("event, thing", "things WHERE space = $1") },
  gateways: { Packets: latest("source, rssi", "packets WHERE target = $1") },
  things: {
    "Its sensors": `SELECT property, round(arg_max(value, time), 4) AS value FROM readings
      WHERE time > to_timestamp($2 - 7200) AND ${SO_FAR} AND sensor > $1 || '.' AND sensor < $1 || '/'
      GROUP BY ALL ORDER BY ALL`,
    "Latest events": latest("event, space, via", "things WHERE thing = $1"),
  },
};
HISTORIES.actuators = HISTORIES.models;

export function Inspector(props: Viewing & { selected: string; run: Status; frame: Frame | null }) {
  const { section, name } = partsOf(props.selected);
  const { edit, frame } = props;
  const floor = frame?.people?.floor[frame.people.name.indexOf(name)] ?? 0;
  return (
    <section class="stack" aria-label="Inspector">
      <div class="row">
        <h2 class="grow">{name}</h2>
        <IconButton icon={X} label="Close the inspector" onClick={() => props.onSelect(null)} />
      </div>
      <dl class="facts">
        {factsOf(section, name, frame, props.stage).flatMap(([term, fact]) =>
          fact ? [<dt key={term}>{spaced(term)}</dt>, <dd key={`${term} is`}>{fact}</dd>] : [],
        )}
      </dl>
      {edit && section === "people" && (
        <>
          <SpotField
            hint="Drag them, or"
            action="Move"
            onSpot={(at) => edit({ do: "move_person", name, at, floor })}
          />
          <Action work={() => edit({ do: "remove_person", name })}>Remove from the run</Action>
        </>
      )}
      {edit && section === "sensors" && (
        <div class="row">
          <Action class="grow" work={() => edit({ do: "fail_sensor", name, fault: "dropout" })}>
            Make it fail
          </Action>
          <Action class="grow" work={() => edit({ do: "fail_sensor", name, fault: "stuck" })}>
            Make it stick
          </Action>
        </div>
      )}
      {Object.entries(HISTORIES[section] ?? {}).map(([title, sql]) => (
        <History
          key={props.selected + title}
          {...{ title, sql, name }}
          run={props.run}
          at={frame?.at ?? 0}
          moving={props.feed.clock.playing.value}
        />
      ))}
    </section>
  );
}

function History(props: {
  title: string;
  sql: string;
  name: string;
  run: Status;
  at: number;
  /** Whether the clock plays. Then the rows may be a little behind it. */
  moving: boolean;
}) {
  const { run, sql, name } = props;
  const at = useThrottled(props.at, 1000);
  const values = [name, Date.parse(run.start!) / 1000 + at];
  const answer = useLoad(
    async () => ({ at, ...(await post<Answer>(url`runs/${run.id}/sql`, { sql, values })) }),
    [at, run.simulated_s],
  ).value;
  if (!answer?.rows.length || answer.at > props.at) return null;
  if (answer.at < props.at && !props.moving) return null;
  return (
    <div>
      <h3>{props.title}</h3>
      <AnswerTable answer={answer} />
    </div>
  );
}

function factsOf(
  section: string,
  name: string,
  frame: Frame | null,
  stage: Stage,
): [string, string | null | undefined][] {
  const { plan, map, diagram } = stage.sketch ?? {};
  const mark = plan?.marks.find((each) => each.section === section && each.name === name);
  const box = diagram?.boxes.find((each) => each.section === section && each.name === name);
  const people = rowsOf(frame?.people);
  const isIn = (room: typeof mark, person: (typeof people)[number]) =>
    room?.section === "rooms" &&
    room.floor === person.floor &&
    holds(room.corners ?? [], [person.x, person.y]);
  const incidents = rowsOf(frame?.incidents).filter(({ subject }) => subject === name);
  const values =
    (section === "sensors" ? readingsIn(frame, stage) : signalsIn(frame)).get(name) ?? [];
  const facts: ReturnType<typeof factsOf> = [
    ["kind", spaced(mark?.kind || box?.kind || stage.sensors[name]?.type || "")],
    ...values.map(({ label, text }): [string, string] => [label, text]),
    ["incident", incidents.map(({ kind }) => spaced(kind)).join(", ")],
  ];
  if (section === "sensors")
    facts.push(["room", stage.sensors[name]?.room], ["worn by", mark?.carrier]);
  if (section === "rooms")
    facts.push(["people", `${people.filter((each) => isIn(mark, each)).length}`]);
  if (section === "people") {
    const person = people.find((each) => each.name === name);
    const carried = rowsOf(frame?.portable).filter(({ via }) => via === name);
    facts.push(["doing", person && spaced(person.doing)]);
    facts.push(["carries", carried.map(({ thing }) => thing).join(", ")]);
    facts.push([
      "room",
      person ? plan?.marks.find((room) => isIn(room, person))?.name : "not inside",
    ]);
    facts.push([
      "at",
      person &&
        `${person.x.toFixed(1)}, ${person.y.toFixed(1)} m${person.floor ? `, floor ${person.floor}` : ""}`,
    ]);
  }
  if (section === "radios") {
    const [links, link] = [[...linksIn(frame).values()], linksIn(frame).get(name)];
    facts.push(
      ["carried by", mark?.carrier],
      ["link", link && (link.event === "connected" ? link.hub : "none")],
    );
    const routes = routesIn(frame);
    const route = routes.get(name);
    if (route?.next_hop)
      facts.push(
        ["role", route.role?.replace("_", " ")],
        ["route", pathFrom(routes, name).slice(1).join(" › ")],
        ["cost", `${route.cost}`],
      );
    if (mark?.hub)
      facts.push([
        "stations",
        `${links.filter((each) => each.hub === name && each.event === "connected").length}`,
      ]);
  }
  if (section === "things") {
    const inFleet = map && whereIs(map.things.indexOf(name), frame, map.places.name);
    facts.push(["where", portableIn(frame).get(name) ?? inFleet]);
    const gateway = frame?.things?.gateway[map?.things.indexOf(name) ?? -1] ?? -2;
    if (gateway > -2)
      facts.push(["latest packet", gateway < 0 ? "lost" : `to ${map?.gateways[gateway].name}`]);
  }
  if (section === "gateways" && map) {
    const n = map.gateways.findIndex((each) => each.name === name);
    const heard = frame?.things?.gateway.filter((each) => each === n).length ?? 0;
    facts.push(["things last heard here", number(heard)]);
  }
  if (section === "places" && map) {
    const [n, { seats, latitude, longitude }] = [map.places.name.indexOf(name), map.places];
    facts.push([
      "holds",
      number(stocksIn(frame, seats.length)[n]) + (seats[n] === null ? "" : ` of ${seats[n]}`),
    ]);
    facts.push(["at", `${latitude[n].toFixed(5)}, ${longitude[n].toFixed(5)}`]);
  }
  return facts;
}
