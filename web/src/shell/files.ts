// Saving a download, and moving a part of the workspace to its trash.
import { request } from "../api";
import { say } from "./widgets";

/** It is fetched first, so that a refusal is shown and not saved as the file. */
export async function save(path: string, init?: RequestInit): Promise<void> {
  const answer = await request(path, init);
  const said = answer.headers.get("content-disposition") ?? "";
  const name = decodeURIComponent(
    /filename\*?=(?:utf-8''|")([^"]+)/i.exec(said)?.[1] ?? "download",
  );
  const href = URL.createObjectURL(await answer.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function trash(path: string, name: string): Promise<void> {
  await request(path, { method: "DELETE" });
  say(`${name} is now in the workspace's .trash folder.`);
}
