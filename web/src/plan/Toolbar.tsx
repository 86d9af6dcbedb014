// The editor's tools, the kinds that the tool in hand offers, and tracing over a picture.
import { Image as ImageIcon } from "lucide-preact";
import { request, url } from "../api";
import { attempt, FileButton, IconButton } from "../shell/parts";
import { spaced } from "../shell/words";
import type { Editing } from "./editing";
import { distance, tidy } from "./geometry";
import { onFloor } from "./placing";
import { TOOLS } from "./tools";

export function Toolbar({ editing, onReframe }: { editing: Editing; onReframe(): void }) {
  const name = editing.tool.value;
  const tool = TOOLS[name];
  const choose = (kind: string) => (editing.kinds.value = { ...editing.kinds.value, [name]: kind });

  async function addPicture(picture: File) {
    const { width, height } = await createImageBitmap(picture).catch(() => {
      throw new Error(`${picture.name} is not a picture. Use a PNG, JPEG or WebP file.`);
    });
    const file = `picture-${Date.now().toString(36)}.${picture.type.split("/")[1]}`;
    const { id } = editing.draft.about;
    await request(url`scenarios/${id}/files/${file}`, { method: "PUT", body: picture });
    const rect = [0, 0, 12, tidy((12 * height) / width)];
    const entry = { file, rect, ...onFloor(editing.floor.value) };
    editing.add({ section: "pictures", stem: "picture", entry });
    editing.use("ruler");
    onReframe();
  }

  return (
    <div class="tools">
      <div class="over" role="toolbar" aria-label="Tools">
        {Object.entries(TOOLS).map(([key, { label, icon, key: letter }]) => (
          <span key={key} class="tool" data-key={letter.toUpperCase()}>
            <IconButton
              icon={icon}
              label={label}
              keys={letter.toUpperCase()}
              pressed={key === name}
              onClick={() => editing.use(key)}
            />
          </span>
        ))}
        <FileButton
          accept="image/png,image/jpeg,image/webp"
          onFiles={([file]) => attempt(() => addPicture(file))}
        >
          <ImageIcon /> Trace a picture
        </FileButton>
      </div>
      {tool.kinds && (
        <div class="over kinds" role="group" aria-label="Kinds">
          {tool.kinds(editing.palette).map((kind) => (
            <button
              key={kind}
              class="quiet small"
              title={name === "sensor" ? editing.palette.sensors[kind].about : undefined}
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
      {editing.measured.value && editing.picture ? (
        <Scale editing={editing} onDone={onReframe} />
      ) : (
        tool.hint && <p class="hint soft small">{tool.hint}</p>
      )}
    </div>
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
    <form class="over scale" onSubmit={submit}>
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
