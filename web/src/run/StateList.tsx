// Everything in a run as a list, with its state at the moment shown.
import { rowsOf, type Frame, type Stage } from "../api";
import { Listing, type Entry } from "../shell/Listing";
import { duration, spaced } from "../shell/format";
import {
  linksIn,
  portableIn,
  readingsIn,
  signalsIn,
  stocksIn,
  whereIs,
  type Value,
} from "./states";

const MOST_PACKETS = 12;

export function StateList(props: {
  frame: Frame | null;
  stage: Stage;
  selected: string | null;
  onSelect(key: string): void;
}) {
  return (
    <Listing
      {...props}
      groups={groupsOf(props.frame, props.stage)}
      empty="Nothing is here at this moment."
    />
  );
}

function groupsOf(frame: Frame | null, stage: Stage): [string, Entry[]][] {
  const { plan, map, diagram } = stage.sketch ?? {};
  const entry = (section: string, name: string, note = "") => ({
    key: `${section}/${name}`,
    name,
    note,
  });
  const first = (values?: Value[]) => values?.[0]?.text;
  const marks = (section: string) => plan?.marks.filter((mark) => mark.section === section) ?? [];
  const [readings, links] = [readingsIn(frame, stage), linksIn(frame)];
  const places = map?.places.name ?? [];
  const stocks = stocksIn(frame, places.length);
  const people = rowsOf(frame?.people).map(({ name, doing }) =>
    entry("people", name, spaced(doing)),
  );
  const inside = new Set(frame?.people?.name);
  const out = marks("people").flatMap(({ name }) =>
    inside.has(name) ? [] : [entry("people", name, "not here")],
  );
  const sectionOf = (name: string) =>
    name in stage.sensors
      ? "sensors"
      : (plan?.marks.find((mark) => mark.name === name)?.section ?? "people");
  const signals = signalsIn(frame);
  const devices = (section: string) => {
    const boxes = diagram?.boxes.filter((box) => box.section === section) ?? [];
    const names = new Set([...boxes, ...marks(section)].map(({ name }) => name));
    return [...names].map((name) => entry(section, name, first(signals.get(name))));
  };
  // People's incidents come first. Sensors' faults, which may never end, come last.
  const rank = (name: string) => Number(name in stage.sensors) - Number(inside.has(name));
  const incidents = rowsOf(frame?.incidents).sort((a, b) => rank(a.subject) - rank(b.subject));
  const packets = rowsOf(frame?.packets).sort((a, b) => b.time - a.time);
  return [
    [
      "Incidents",
      incidents.map(({ kind, subject }) => entry(sectionOf(subject), subject, spaced(kind))),
    ],
    ["People", [...people, ...out].sort((a, b) => byName.compare(a.name, b.name))],
    [
      "Things",
      [
        ...[...portableIn(frame)].map(([name, where]) => entry("things", name, where)),
        ...(map?.things.map((name, n) => entry("things", name, whereIs(n, frame, places))) ?? []),
      ],
    ],
    [
      "Sensors",
      Object.keys(stage.sensors).map((name) => entry("sensors", name, first(readings.get(name)))),
    ],
    ["Models", devices("models")],
    ["Actuators", devices("actuators")],
    [
      "Latest ignored command",
      (signals.get("actuators") ?? [])
        .filter(({ label }) => label === "ignored")
        .map(({ text }) => ({ key: "actuators/actuators", name: text, note: "" })),
    ],
    [
      "Latest packets",
      packets.slice(0, MOST_PACKETS).map(({ source, target, received, time }) => ({
        key: `radios/${source}`,
        name: `${source} → ${target ?? "nobody"}`,
        note: `${received === null ? "lost, " : ""}${duration(frame!.at - time)} ago`,
      })),
    ],
    [
      "Radios",
      marks("radios").map(({ name, hub }) => {
        const link = links.get(name);
        return entry(
          "radios",
          name,
          hub ? "hub" : link?.event === "connected" ? link.hub : "no link",
        );
      }),
    ],
    [
      "Places",
      places.flatMap((name, n) =>
        map!.places.level[n] === "subspace" ? [entry("places", name, `holds ${stocks[n]}`)] : [],
      ),
    ],
    ["Rooms", marks("rooms").map(({ name }) => entry("rooms", name))],
  ];
}

const byName = new Intl.Collator("en", { numeric: true });
