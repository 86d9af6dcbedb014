// A run, a batch or a corpus in every format.
import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import { save } from "../shell/files";
import { Action } from "../shell/widgets";
import "./results.css";

/** Each format: its name, what it holds, and its options with their choices. */
const FORMATS: Record<string, [string, string, Record<string, string[]>?]> = {
  csv: [
    "CSV",
    "Every reading, with who caused it and what they were doing. For spreadsheets and pandas.",
  ],
  features: [
    "Features",
    "A labelled row for each minute, with columns that mean the same in every home.",
    { file: ["csv", "parquet"] },
  ],
  windows: [
    "Windows",
    "Features and a label for each span of time. For machine learning.",
    { window: ["1min", "10s", "30s", "5min", "15min", "1h"] },
  ],
  casas: ["CASAS", "A text log with activity marks, like those of the CASAS homes."],
  xes: [
    "XES",
    "An event log for process mining.",
    {
      events: ["activities", "sensors", "both"],
      case: ["person-day", "person", "day"],
      lifecycle: ["both", "complete"],
    },
  ],
  ocel: [
    "OCEL",
    "An object-centric event log, in OCEL 2.0 JSON.",
    { events: ["both", "activities", "sensors"] },
  ],
  jsonl: ["JSON Lines", "A line of JSON for each reading."],
  linac: ["Linac", "A line for each of Linac's MQTT payloads."],
  incidents: [
    "Incidents",
    "The anomalies, drift and faults, as CSV. The CASAS and Linac formats cannot hold them.",
  ],
  topics: [
    "Search collection",
    "Documents, topics, judgements and baselines for search, in the forms of TREC and BEIR. Zipped.",
    { count: ["50", "200", "1000"], moments: ["4", "1", "12"] },
  ],
  report: ["Report", "One HTML page of pictures."],
  folder: [
    "Run folder",
    "Every final row as Parquet, with the scenario that repeats the run. Zipped.",
  ],
};

const OF_ONE_RUN = ["incidents", "topics", "folder"];

/** `path` is that of the downloads of a run, or of a study with `many` runs. */
export function Downloads({ path, many }: { path: string; many?: boolean }) {
  const formats = Object.keys(FORMATS).filter((each) => !(many && OF_ONE_RUN.includes(each)));
  return (
    <div class="formats">
      {formats.map((format) => (
        <Format key={format} path={path} format={format} />
      ))}
    </div>
  );
}

function Format({ path, format }: { path: string; format: string }) {
  const [name, about, options = {}] = FORMATS[format];
  const [chosen, setChosen] = useState(
    Object.fromEntries(Object.entries(options).map(([key, [first]]) => [key, first])),
  );
  return (
    <section class="panel stack" aria-label={name}>
      <h2>{name}</h2>
      <p class="soft grow">{about}</p>
      <div class="row wrap">
        {Object.entries(options).map(([key, choices]) => (
          <label key={key} class="small soft">
            {key}
            <select
              onChange={(event) => setChosen({ ...chosen, [key]: event.currentTarget.value })}
            >
              {choices.map((choice) => (
                <option key={choice}>{choice}</option>
              ))}
            </select>
          </label>
        ))}
      </div>
      <Action busy="Writing…" work={() => save(`${path}/${format}?${new URLSearchParams(chosen)}`)}>
        <Download /> Download {name}
      </Action>
    </section>
  );
}
