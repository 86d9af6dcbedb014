// One run, live or past: watching it, its charts, SQL and downloads.
import { Repeat, Square } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { get, post, ApiError, url, type Listed, type Stage, type Status } from "../api";
import { Charts } from "../results/Charts";
import { Downloads } from "../results/Downloads";
import { Sql } from "../results/Sql";
import { StatusTag } from "../shell/serverStatus";
import { useLoad, useThrottled } from "../shell/hooks";
import { Action, say, Tabs, Waiting } from "../shell/widgets";
import { go, href } from "../shell/route";
import { clockOf, count, sentence, settingsOf } from "../shell/format";
import { Clock } from "./clock";
import { FrameLoader } from "./frameLoader";
import { Inspector } from "./Inspector";
import { StateList } from "./StateList";
import { RunPicture, type Viewing } from "./RunPicture";
import { Timeline } from "./Timeline";

const TABS = { watch: "Watch", charts: "Charts", sql: "SQL", download: "Download" };

export function RunPage({ id, tab }: { id: string; tab: string }) {
  const [over, setOver] = useState(false);
  const status = useLoad(() => get<Status>(url`runs/${id}`), [id], over ? 0 : 1000);
  const run = status.value;
  const stage = useLoad(
    async () => run?.start && get<Stage>(url`runs/${id}/stage`),
    [!run, run?.edits.length, run?.status],
  );
  useEffect(() => setOver(!!run && !["live", "incomplete"].includes(run.status)), [run]);
  if (run && !run.start) return <Waiting on={{ error: run.cause! }} />;
  if (!run || !stage.value) return <Waiting on={{ error: status.error ?? stage.error }} />;
  return (
    <Opened
      run={run}
      stage={stage.value}
      tab={tab in TABS ? tab : "watch"}
      reload={status.reload}
    />
  );
}

function Opened({
  run,
  stage,
  tab,
  reload,
}: {
  run: Status;
  stage: Stage;
  tab: string;
  reload(): void;
}) {
  const { id } = run;
  const feed = useMemo(() => {
    const clock = new Clock(run.simulated_s);
    if (run.status === "live") [clock.following.value, clock.speed.value] = [id, null];
    return new FrameLoader(id, clock);
  }, [id]);
  const { clock } = feed;
  const [selected, onSelect] = useState<string | null>(null);
  const following = clock.following.value;
  clock.end.value = Math.max(run.simulated_s, run.status === "live" ? clock.end.peek() : 0);
  useEffect(() => feed.start(), [feed]);
  useEffect(() => feed.refresh(), [run.simulated_s]);
  useEffect(reload, [following]);

  const source = useLoad(() => get<Listed | null>(url`runs/${id}/scenario`), []).value;
  const batch = /^study:(.+):\d+$/.exec(id)?.[1];

  async function edit(body: object) {
    await post(url`runs/${id}/edits`, body).catch((error: Error) => {
      const problems = error instanceof ApiError ? error.problems : [];
      throw new Error(problems.map(({ message }) => sentence(message)).join("\n") || error.message);
    });
    if (!clock.playing.value) {
      await post(url`runs/${id}/control`, { do: "step", length: "1ms" });
      say("Done. It shows in full once the run goes on.");
    }
    reload();
  }

  async function stop() {
    await post(url`runs/${id}/control`, { do: "stop" });
    reload();
  }

  const lastSpeed = () => (clock.liveSpeed === undefined ? clock.speed.value : clock.liveSpeed);
  const viewing = {
    feed,
    stage,
    selected,
    onSelect,
    edit: following && run.status === "live" ? edit : undefined,
  };
  const about = [
    run.seed === null ? "imported" : `seed=${run.seed}`,
    ...settingsOf(run),
    ...(run.edits.length ? [count(run.edits.length, "edit")] : []),
  ];
  return (
    <>
      <div class="bar row">
        <h1>{id}</h1>
        <StatusTag status={run.status} />
        <Tabs base={["run", id]} tabs={TABS} current={tab} />
        <span class="soft small grow clip numeric about" title={about.join("\n")}>
          {about.join(" · ")}
        </span>
        {source && (
          <a class="button" href={href("scenario", source.id, "start")}>
            Its scenario
          </a>
        )}
        {batch && (
          <a class="button" href={href("study", batch)}>
            Its study
          </a>
        )}
        {run.status === "live" ? (
          <Action key="stop" work={stop} title="End it here, as a complete run">
            <Square /> Stop
          </Action>
        ) : (
          run.seed !== null && (
            <Action
              title="The same scenario, seed and edits"
              busy="Starting…"
              work={async () =>
                go("run", (await post<Status>(url`runs`, { repeat: id, speed: lastSpeed() })).id)
              }
            >
              <Repeat /> Run again
            </Action>
          )
        )}
      </div>
      {run.cause && run.status !== "live" && (
        <p class="notice bad banner" role="alert">
          {
            {
              complete: `It ran to its end, but ${run.cause}.`,
              failed: `This run failed: ${run.cause}.`,
              incomplete: "It was cut short when its server or command was ended.",
            }[run.status]
          }
        </p>
      )}
      {run.notes.length > 0 && (
        <details class="notice banner run-notes" open>
          <summary>{count(run.notes.length, "note")} on this run</summary>
          {run.notes.join("\n")}
        </details>
      )}
      {tab === "watch" ? (
        <div class="split">
          <RunPicture {...viewing} compiling={run.compiling} waitsFor={run.waits_for} />
          <Side {...viewing} run={run} />
        </div>
      ) : (
        <div class="scroll">
          <div class="page stack">
            {run.status !== "complete" && <p class="notice">{extentOf(run)}</p>}
            {tab === "charts" ? (
              <Charts runs={[run]} clock={clock} />
            ) : tab === "sql" ? (
              <Sql path={url`runs/${id}/sql`} rows={rowCounts(run)} />
            ) : (
              <Downloads path={url`runs/${run.id}/download`} />
            )}
          </div>
        </div>
      )}
      <Timeline clock={clock} runs={[run]} planned={stage.duration_s} />
    </>
  );
}

/** Says how far an incomplete run's rows go. */
function extentOf(run: Status): string {
  const end = clockOf(run, run.simulated_s);
  if (run.status === "live")
    return `This run has got to ${end}. The activities and incidents that are going on count as ending there.`;
  const open = "activities and incidents that were going on then";
  const rest = run.lacks_going_on ? `They lack the ${open}` : `The ${open} count as ending there`;
  return `This run's rows end at ${end}. ${rest}.`;
}

/** The counts leave out intervals that have not ended. */
function rowCounts(run: Status): Record<string, number | null> {
  const counted = run.status === "complete" || run.lacks_going_on;
  return counted ? run.rows : { ...run.rows, activities: null, incidents: null };
}

/** While it plays, words need not change as often as the picture does. */
function Side(props: Viewing & { run: Status }) {
  const { behind, clock } = props.feed;
  const playing = clock.playing.value;
  const frame = useThrottled(props.feed.frame.value, playing ? 400 : 50);
  const { stage, selected, onSelect, edit, run } = props;
  return useMemo(
    () => (
      <aside class="side watched" aria-busy={behind}>
        {selected && <Inspector {...props} selected={selected} frame={frame} />}
        <StateList {...{ frame, stage, selected, onSelect }} />
      </aside>
    ),
    [frame, stage, selected, !edit, run, behind, playing],
  );
}
