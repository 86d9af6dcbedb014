// A run as a picture: its plan, its map or its diagram, whichever it has.
import { useState } from "preact/hooks";
import { reachable, type Stage } from "../api";
import type { FrameLoader } from "./frameLoader";
import { LiveDiagram } from "./LiveDiagram";
import { LiveMap } from "./LiveMap";
import { LivePlan } from "./LivePlan";
import "./run.css";

export interface Viewing {
  feed: FrameLoader;
  stage: Stage;
  selected: string | null;
  onSelect(key: string | null): void;
  /** Only while the present of a live run is shown. */
  edit?(edit: object): Promise<void>;
}

const VIEWS = { plan: LivePlan, map: LiveMap, diagram: LiveDiagram };
const LABELS = { plan: "Plan", map: "Map", diagram: "Devices" };

interface Delays {
  compiling?: string;
  /** What it needs before its first step. */
  waitsFor?: string;
}

export function RunPicture(props: Viewing & Delays) {
  const has = (Object.keys(VIEWS) as (keyof typeof VIEWS)[]).filter(
    (view) => props.stage.sketch?.[view],
  );
  const [view, setView] = useState(has[0]);
  const View = VIEWS[view];
  return (
    <div class="view fill scenery" aria-busy={props.feed.behind}>
      {View ? (
        <View {...props} />
      ) : (
        <p class="empty">This run has nothing to draw. See its charts.</p>
      )}
      {has.length > 1 && (
        <div class="over north-east">
          {has.map((each) => (
            <button
              key={each}
              class="quiet"
              aria-pressed={each === view}
              onClick={() => setView(each)}
            >
              {LABELS[each]}
            </button>
          ))}
        </div>
      )}
      <Trouble feed={props.feed} compiling={props.compiling} waitsFor={props.waitsFor} />
    </div>
  );
}

function Trouble({ feed, compiling, waitsFor }: { feed: FrameLoader } & Delays) {
  if (!reachable.value) return null;
  if (feed.error.value)
    return (
      <p class="trouble notice bad" role="alert">
        {feed.error.value}
      </p>
    );
  if (compiling || feed.behind)
    return (
      <p class="trouble notice" role="status">
        {compiling || "Loading this moment…"}
      </p>
    );
  if (feed.frame.value) return null;
  return <p class="trouble notice late">{waitsFor || "Starting…"}</p>;
}
