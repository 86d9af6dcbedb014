// The list that mirrors a canvas: everything on it, by group, within reach of the keyboard.
import { useState } from "preact/hooks";
import { number } from "./format";

export interface Entry {
  key: string;
  name: string;
  note: string;
}
const MOST = 60;

export function Listing(props: {
  groups: [title: string, entries: Entry[]][];
  selected: string | null;
  onSelect(key: string): void;
  empty: string;
}) {
  const [filter, setFilter] = useState("");
  const fits = (entry: Entry) =>
    `${entry.name} ${entry.note}`.toLowerCase().includes(filter.toLowerCase());
  const groups = props.groups
    .map(([title, entries]) => ({ title, entries: filter ? entries.filter(fits) : entries }))
    .filter(({ entries }) => entries.length);
  return (
    <section class="stack" aria-label="Contents">
      {(groups.length > 0 || filter) && (
        <input
          type="search"
          aria-label="Find"
          placeholder="Find"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      {groups.map(({ title, entries }) => (
        <div key={title}>
          <h3>
            {title} · {number(entries.length)}
          </h3>
          <ul class="entries" aria-label={title} onKeyDown={moveFocus}>
            {entries.slice(0, MOST).map(({ key, name, note }, n) => (
              <li key={key}>
                <button
                  tabIndex={n ? -1 : 0}
                  aria-pressed={key === props.selected}
                  onClick={() => props.onSelect(key)}
                >
                  <span>{name}</span> <span class="soft small">{note}</span>
                </button>
              </li>
            ))}
          </ul>
          {entries.length > MOST && (
            <p class="soft small">{number(entries.length - MOST)} more. Find them by name.</p>
          )}
        </div>
      ))}
      {!groups.length && <p class="empty">{filter ? "Nothing has that name." : props.empty}</p>}
    </section>
  );
}

/** Tab goes from group to group, and the arrows go through one. */
function moveFocus(event: KeyboardEvent) {
  const item = (event.target as Element).parentElement;
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  const next = event.key === "ArrowDown" ? item?.nextElementSibling : item?.previousElementSibling;
  next?.querySelector("button")?.focus();
  event.preventDefault();
}
