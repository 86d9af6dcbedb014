// The bar of the editor's tools, and the button to trace over a picture.
import { Image as ImageIcon } from "lucide-preact";
import { request, url } from "../api";
import { attempt, FileButton, IconButton } from "../shell/widgets";
import type { Editing } from "./editing";
import { tidy } from "./geometry";
import { onFloor } from "./placing";
import { TOOLS } from "./tools";

export function Toolbar({ editing, onReframe }: { editing: Editing; onReframe(): void }) {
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
    <div class="tools" role="toolbar" aria-label="Tools">
      {Object.entries(TOOLS).map(([key, { label, icon, key: letter }]) => (
        <span key={key} class="tool" data-key={letter.toUpperCase()}>
          <IconButton
            icon={icon}
            label={label}
            keys={letter.toUpperCase()}
            pressed={key === editing.tool.value}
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
  );
}
