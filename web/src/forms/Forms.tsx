// The whole scenario as forms: a list of its sections, and the page of the chosen one.
import { signal } from "@preact/signals";
import { CircleAlert } from "lucide-preact";
import type { Editable, Mapping, Path } from "../editable";
import { entries, valueAt } from "../yaml/data";
import { isEntry } from "../yaml/style";
import { FormContext, useForm, useFormOf } from "./context";
import { Entries } from "./Entries";
import { Group } from "./Group";
import { Messages } from "./Notes";
import { nodeAt, shapesOf, type Schema, type Section } from "./schema";
import { isFleetSensors, sectionOf, sectionsOf } from "./sections";
import "./forms.css";

// Outside the component, so that the open section survives a switch to another tab.
const chosen = signal("");

export function Forms({ schema, editable }: { schema: Schema; editable: Editable }) {
  const form = useFormOf(schema, editable);
  const pages = sectionsOf(schema);
  const section = pages.find(({ title }) => title === chosen.value) ?? pages[0];
  const headings = new Set(pages.map(({ heading }) => heading));
  const faulty = new Set(form.problems.map(({ path }) => sectionOf(schema, path)));
  const loose = form.problems.filter(
    ({ path }) =>
      sectionOf(schema, path) === section &&
      !path.some((key, n) => typeof key === "string" && isEntry(path.slice(0, n + 1))),
  );
  return (
    <FormContext.Provider value={form}>
      <div class="forms">
        <nav aria-label="Sections">
          {[...headings].map((heading) => (
            <div key={heading}>
              <h3>{heading}</h3>
              {pages
                .filter((one) => one.heading === heading)
                .map((one) => (
                  <button
                    key={one.title}
                    class="quiet"
                    aria-label={one.title}
                    aria-pressed={one === section}
                    onClick={() => (chosen.value = one.title)}
                  >
                    <span class="grow">{one.title}</span>
                    {faulty.has(one) && <CircleAlert class="bad" />}
                    <span class="soft small">{count(form.data, one) || ""}</span>
                  </button>
                ))}
            </div>
          ))}
        </nav>
        <section key={section.title} aria-label={section.title}>
          <div class="stack">
            <header>
              <h2>{section.title}</h2>
              <p class="soft">{section.about}</p>
            </header>
            <Messages messages={loose.map(({ message }) => message)} />
            {isFleetSensors(section) ? (
              <FleetSensors section={section} />
            ) : (
              <Page section={section} />
            )}
          </div>
        </section>
      </div>
    </FormContext.Provider>
  );
}

function Page({ section }: { section: Section }) {
  const { schema, data } = useForm();
  const { path, empty } = section;
  const node = nodeAt(schema, data, path) ?? {};
  const [shape] = shapesOf(schema, node);
  const bound = typeof valueAt(data, path) === "string";
  if (empty && !bound) return <Entries shape={shape} path={path} empty={empty} />;
  const keys = new Set([
    ...Object.keys(shape.properties ?? {}),
    ...(path.length ? Object.keys(valueAt(data, path) ?? {}) : Object.keys(data)),
  ]);
  const own = [...keys].filter(
    (key) => key !== "format" && key !== "fleet" && sectionOf(schema, [...path, key]) === section,
  );
  return (
    <div class="panel">
      <Group node={node} path={path} only={own} />
    </div>
  );
}

function FleetSensors({ section }: { section: Section }) {
  const { schema, data } = useForm();
  const owners = sensorLists(data);
  if (!owners.length) {
    return (
      <div class="empty panel">
        <p>{section.empty}</p>
        <button
          class="primary"
          onClick={() => (chosen.value = sectionOf(schema, ["fleet", "things"]).title)}
        >
          Go to things
        </button>
      </div>
    );
  }
  return owners.map((path) => (
    <div class="panel form-group" role="group" aria-label={`${path[2]}`} key={path.join()}>
      <p>
        <b>{path[2]}</b> <span class="soft small">{path[1]}</span>
      </p>
      <Entries shape={nodeAt(schema, data, path) ?? {}} path={path} />
    </div>
  ));
}

function sensorLists(data: Mapping): Path[] {
  return ["things", "subspaces", "spaces", "zones"].flatMap((level) =>
    entries(valueAt(data, ["fleet", level])).map(([name]) => ["fleet", level, name, "sensors"]),
  );
}

function count(data: Mapping, section: Section): number {
  const paths = isFleetSensors(section) ? sensorLists(data) : section.empty ? [section.path] : [];
  return paths.flatMap((path) => entries(valueAt(data, path))).length;
}
