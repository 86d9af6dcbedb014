// The tables of a comparison: metrics, settings, the scenarios' files, incidents and totals.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ScenarioChanges, Differences, Figure, Status, Tally } from "../api";
import type { Clock } from "../run/clock";
import { clockOf, count, duration, number, spaced } from "../shell/format";
import {
  alike,
  changeText,
  differs,
  figureTexts,
  inBoth,
  largestFirst,
  settingsIn,
} from "./differing";

/** So many totals show at first. With more places than this, the scenarios' table starts folded. */
const MOST_UNFOLDED = 8;

export function DifferenceTables(props: { runs: Status[]; found: Differences; clock: Clock }) {
  const { runs, found } = props;
  return (
    <>
      <Figures runs={runs} found={found} />
      {found.changes && <Files runs={runs} changes={found.changes} />}
      {found.incidents.length > 0 && <Incidents {...props} />}
    </>
  );
}

function Part(props: {
  title: string;
  about?: string;
  folded?: boolean;
  children: ComponentChildren;
}) {
  // Only at first, so that a live run's next figures do not undo the user's choice.
  const [open] = useState(!props.folded);
  return (
    <details class="panel differences" open={open}>
      <summary>
        <h2>{props.title}</h2> <span class="soft small">{props.about}</span>
      </summary>
      {props.children}
    </details>
  );
}

function Head({ runs, children }: { runs: Status[]; children?: ComponentChildren }) {
  return (
    <thead>
      <tr>
        <th aria-label="What" />
        {runs.map(({ id }, n) => (
          <th key={n} class={`run-${n}`}>
            {id}
          </th>
        ))}
        {children}
      </tr>
    </thead>
  );
}

/** The settings that differ, all metrics, and the totals that differ most. */
function Figures({ runs, found }: { runs: Status[]; found: Differences }) {
  const [all, setAll] = useState(false);
  const settings = settingsIn(runs);
  const same = settings.filter((setting) => !setting.differs);
  const changed = largestFirst(found.totals);
  const ordered = [
    ...changed.filter(inBoth),
    ...changed.filter((total) => !inBoth(total)),
    ...found.totals.filter((total) => !differs(total)),
  ];
  const totals = all ? ordered : ordered.slice(0, Math.min(changed.length, MOST_UNFOLDED));
  return (
    <div class="panel differences">
      <table aria-label="Differences" class="figures">
        <Head runs={runs}>
          <th>Change</th>
        </Head>
        <Group
          title="Settings"
          about={
            same.length > 0 &&
            `The same in both: ${same.map(({ name, values }) => `${name} ${values[0]}`).join(" · ")}`
          }
        >
          {settings.map(
            ({ name, values, differs }, row) =>
              differs && (
                <tr key={row}>
                  <th>{name}</th>
                  {values.map((value, n) => (
                    <td key={n}>{value}</td>
                  ))}
                  <td />
                </tr>
              ),
          )}
        </Group>
        {found.metrics.length > 0 && <Group title="Metrics">{found.metrics.map(figureRow)}</Group>}
        {ordered.length > 0 && (
          <Group title="Totals" about={`${changed.length} of ${ordered.length} differ`}>
            {totals.map(figureRow)}
          </Group>
        )}
      </table>
      {totals.length < ordered.length && (
        <button class="small" onClick={() => setAll(true)}>
          Show all totals
        </button>
      )}
    </div>
  );
}

function Group(props: { title: string; about?: string | false; children: ComponentChildren }) {
  return (
    <tbody>
      <tr class="heading">
        <th colSpan={4} scope="rowgroup">
          <h2>{props.title}</h2> <span class="soft small">{props.about}</span>
        </th>
      </tr>
      {props.children}
    </tbody>
  );
}

function figureRow(figure: Figure) {
  const [amount, share] = changeText(figure);
  return (
    <tr key={figure.name} class={differs(figure) ? undefined : "soft"}>
      <th>
        {figure.name}
        {figure.kind === "interval" && !figure.name.endsWith("_s") && " (s)"}
        {figure.notes.length > 0 && <p class="soft small">{figure.notes.join(" ")}</p>}
      </th>
      {figureTexts(figure).map((text, n) => (
        <td key={n}>{text}</td>
      ))}
      <td>{share ? `${share} (${amount})` : amount}</td>
    </tr>
  );
}

function Files(props: { runs: Status[]; changes: ScenarioChanges }) {
  const { shown, left_out } = props.changes;
  const places = shown.length + left_out;
  return (
    <Part
      title="Scenario files"
      about={places ? `differ in ${count(places, "place")}` : undefined}
      folded={places > MOST_UNFOLDED}
    >
      {places > 0 && (
        <table aria-label="Scenario files">
          <Head runs={props.runs} />
          <tbody>
            {shown.map(({ place, values, parameter }, row) => (
              <tr key={row}>
                <th>
                  {place} {parameter && <span class="soft small">set by {parameter}</span>}
                </th>
                {values.map((value, n) => (
                  <td key={n}>
                    {value === null ? <span class="soft">not there</span> : <code>{value}</code>}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <p class="soft small">
        {places ? "As they ran" : "They are the same as they ran"}, with their scripts and data
        files, and with parameters and defaults filled in.
        {left_out > 0 && ` The first ${number(shown.length)} places are shown.`}
      </p>
    </Part>
  );
}

function Incidents({ runs, found, clock }: { runs: Status[]; found: Differences; clock: Clock }) {
  const kinds = found.incidents.toSorted(
    (a, b) => Number(alike(a.tallies)) - Number(alike(b.tallies)),
  );
  return (
    <Part title="Incidents">
      <table aria-label="Incidents">
        <Head runs={runs} />
        <tbody>
          {kinds.map(({ kind, tallies }) => (
            <tr key={kind} class={alike(tallies) ? "soft" : undefined}>
              <th>{spaced(kind)}</th>
              {tallies.map((tally, n) => (
                <td key={n}>
                  {tally ? <Counted tally={tally} run={runs[n]} clock={clock} /> : "none"}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <p class="soft small">
        On the timeline, the dots of {runs[0].id} are above and those of {runs[1].id} below. The
        faults of sensors have none.
      </p>
    </Part>
  );
}

function Counted({ tally, run, clock }: { tally: Tally; run: Status; clock: Clock }) {
  const others = tally.subject_count - tally.subjects.length;
  const several = tally.count > 1;
  return (
    <>
      {number(tally.count)}, {several ? "from" : "at"}{" "}
      <button class="moment" title="Go there" onClick={() => clock.showIncident(tally.first_s)}>
        {clockOf(run, tally.first_s)}
      </button>
      {tally.total_s > 0 && `, for ${duration(tally.total_s)}${several ? " in all" : ""}`}
      <p class="soft small">
        {tally.subjects.join(", ")}
        {others > 0 && ` and ${number(others)} more`}
      </p>
    </>
  );
}
