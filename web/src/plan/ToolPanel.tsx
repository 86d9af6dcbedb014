// The panel of the tool in hand: how to use it, the kinds that it offers, and a picture's scale.
import { spaced } from "../shell/format";
import type { Editing } from "./editing";
import { distance } from "./geometry";
import { TOOLS } from "./tools";

export function ToolPanel({ editing, onReframe }: { editing: Editing; onReframe(): void }) {
  const name = editing.tool.value;
  const tool = TOOLS[name];
  const choose = (kind: string) => (editing.kinds.value = { ...editing.kinds.value, [name]: kind });
  if (name === "select") return null;
  return (
    <section class="stack tool-panel" aria-label="Tool in hand">
      {editing.measured.value && editing.picture ? (
        <Scale editing={editing} onDone={onReframe} />
      ) : (
        <p class="soft small">{tool.hint}</p>
      )}
      {tool.kinds && (
        <div class="kinds" role="group" aria-label="Kinds">
          {tool.kinds(editing.palette).map((kind) => (
            <button
              key={kind}
              class="quiet small"
              title={(name === "sensor" && editing.palette.sensors[kind].about) || undefined}
              aria-pressed={kind === editing.kind}
              draggable={tool.clicks === 1}
              onClick={() => choose(kind)}
              onDragStart={(event) => (
                event.dataTransfer!.setData("text/plain", kind),
                choose(kind)
              )}
            >
              {spaced(kind)}
            </button>
          ))}
        </div>
      )}
    </section>
  );
}

function Scale({ editing, onDone }: { editing: Editing; onDone(): void }) {
  function submit(event: SubmitEvent) {
    event.preventDefault();
    const typed = new FormData(event.currentTarget as HTMLFormElement).get("metres");
    editing.rescale(parseFloat(String(typed).replace(",", ".")));
    onDone();
  }
  return (
    <form class="stack" onSubmit={submit}>
      <label class="row">
        Its real length in metres
        <input
          name="metres"
          inputMode="decimal"
          pattern="(?=.*[1-9])[0-9]*[.,]?[0-9]+ *m?"
          title="A number of metres, such as 4.5"
          required
          size={6}
          placeholder={distance(...editing.measured.value!).toFixed(2)}
          ref={(input) => input?.focus()}
        />
      </label>
      <button class="primary">Set the scale</button>
    </form>
  );
}
