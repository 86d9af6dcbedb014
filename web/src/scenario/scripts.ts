// Adds, renames and deletes the script files beside a scenario. Each is one step of undo.
import { say } from "../shell/widgets";
import { discardScript } from "../yaml/discard";
import { renameScript } from "../yaml/rename";
import type { Draft } from "./draft";

/** These two give the file's name, or throw an error that says what is wrong with `typed`. */
export function addScript(draft: Draft, typed: string): string {
  const name = freeName(draft, typed);
  draft.write({ [name]: "roam();\nwait(10min);\n" });
  return name;
}

export function moveScript(draft: Draft, old: string, typed: string): string {
  if (fileName(typed) === old) return old;
  const folder = old.slice(0, old.indexOf("/") + 1);
  const name = freeName(draft, typed, typed.trim().startsWith(folder) ? folder : "");
  const text = renameScript(readable(draft), old, name);
  draft.write({ [draft.main]: text, [name]: draft.files.mine(old), [old]: null });
  return name;
}

export async function deleteScript(draft: Draft, name: string): Promise<void> {
  // What has just been typed into it goes into the history first.
  await draft.saveAll();
  const { text, notes } = discardScript({ text: readable(draft), scripts: {} }, name);
  draft.write({ [draft.main]: text, [name]: null });
  say([`${name} is deleted. Undo or History brings it back.`, ...notes].join(" "));
}

function fileName(typed: string): string {
  const name = typed.trim().normalize();
  return /\.ail$/i.test(name) ? name : `${name}.ail`;
}

/** `folder` is what the name may start with. */
function freeName(draft: Draft, typed: string, folder = ""): string {
  const name = fileName(typed);
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_ .-]{0,60}\.ail$/iu.test(name.slice(folder.length)))
    throw new Error("Name it with up to 60 letters, digits, spaces, _ and -.");
  // Many disks take two names that differ only in case for one.
  const { texts, disk } = draft.files;
  const unreadable = Object.keys(disk.value).filter((file) => disk.value[file].text === null);
  const all = [...Object.keys(texts.value), ...unreadable];
  const taken = all.find((file) => file.toLowerCase() === name.toLowerCase());
  if (taken) throw new Error(`There is a script named ${taken} already. Choose another name.`);
  return name;
}

function readable(draft: Draft): string {
  if (draft.data.value) return draft.editable.text;
  throw new Error(`Mend ${draft.main} first. It is not valid YAML, so its people cannot follow.`);
}
