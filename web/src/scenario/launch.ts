// Starts a run or a study of a scenario.
import { post, url } from "../api";
import { comfortableSpeed } from "../run/clock";
import { say } from "../shell/widgets";
import { go } from "../shell/route";
import type { Draft } from "./draft";

const KINDS = {
  run: { path: url`runs`, list: "Runs" },
  study: { path: url`studies`, list: "Studies" },
};

/** It goes to the new page, unless the user has gone elsewhere meanwhile. */
export async function launch(kind: keyof typeof KINDS, draft: Draft, asked: object): Promise<void> {
  const [page, { path, list }] = [location.hash, KINDS[kind]];
  await draft.saveAll();
  const { id } = await post<{ id: string }>(path, { scenario: draft.about.id, ...asked });
  if (location.hash === page) go(kind, id, ...(kind === "run" ? ["watch"] : []));
  else say(`${id} has started. It is under ${list}.`);
}

/** At a speed that the eye can follow. With no `choices`, it runs the file as it stands. */
export function runAndWatch(draft: Draft, choices: object = {}): Promise<void> {
  return launch("run", draft, { ...choices, speed: comfortableSpeed(draft.data.value ?? {}) });
}
