// The banners above a scenario: conflicts, saved edits that were replaced, and failures to save.
import { X } from "lucide-preact";
import { NO_SERVER } from "../api";
import { IconButton, say } from "../shell/widgets";
import { href } from "../shell/route";
import { count } from "../shell/format";
import { parse } from "../yaml/read";
import type { Draft } from "./draft";
import { merged } from "./lines";
import type { Notice } from "./replacedEdits";

const QUOTED_CHARACTERS = 60;

export function SaveBanners({ draft }: { draft: Draft }) {
  return (
    <div role="alert">
      {draft.files.conflicts.value.map((name) => (
        <Conflict key={name} draft={draft} name={name} />
      ))}
      {draft.replaced.notices.value.map((notice) => (
        <ReplacedEdit key={notice.file} draft={draft} notice={notice} />
      ))}
      <Failure draft={draft} />
    </div>
  );
}

/** A missing server is not reported here, since every page has a banner for that. */
function Failure({ draft }: { draft: Draft }) {
  const failure = draft.failure.value;
  if (!failure || (failure === NO_SERVER && !draft.files.unsaved.value.length)) return null;
  return (
    <p class="notice bad banner">
      {failure === NO_SERVER
        ? "Your edits are kept in this tab, and are saved once the server is back."
        : `${failure} Your edits are kept in this tab.`}
    </p>
  );
}

function Conflict({ draft, name }: { draft: Draft; name: string }) {
  const { files } = draft;
  const [base, mine, theirs] = [files.base(name), files.mine(name), files.theirs(name)];
  const both = base !== null && mine !== null && theirs !== null && merged(base, mine, theirs);
  const happened =
    theirs !== null
      ? "has changed on disk while you were editing it. The disk's version stays under History, and undo brings yours back."
      : name in files.disk.value
        ? "is no longer UTF-8 text on disk. Save it as UTF-8 there, or keep the version in this tab."
        : "has been deleted or moved on disk. Keep the version in this tab to save it again.";

  function keepMine() {
    draft.choose(name, mine);
    if (theirs !== null) say(`The version of ${name} that you replaced is under History.`);
  }

  return (
    <div class="notice bad banner row wrap">
      <span class="grow">
        {name} {happened}
      </span>
      {both && (name !== draft.main || parse(both)) && (
        <button class="primary" onClick={() => draft.choose(name, both)}>
          Keep both
        </button>
      )}
      {(theirs !== null || name !== draft.main) && (
        <button onClick={() => draft.choose(name, theirs)}>Take the disk's</button>
      )}
      <button onClick={keepMine}>Keep mine</button>
    </div>
  );
}

function ReplacedEdit({ draft, notice }: { draft: Draft; notice: Notice }) {
  const { file, text, by, lost } = notice;
  const first = lost[0]?.trim() ?? "";
  const quoted = first.length > QUOTED_CHARACTERS ? `${first.slice(0, QUOTED_CHARACTERS)}…` : first;
  const more = lost.length > 1 ? ` and ${count(lost.length - 1, "more line")}` : "";
  const effect = lost.length
    ? `That replaced what you had saved: “${quoted}”${more}.`
    : "That brought back a line that you had deleted.";

  /** What has been changed since then stays, if it is in another part of the file. */
  function restore() {
    const now = draft.files.mine(file);
    const both = by && now && now !== by && merged(by, now, text);
    if (both && (file !== draft.main || parse(both))) return draft.choose(file, both);
    draft.choose(file, text);
    if (now !== by) say(`That also took back later changes to ${file}. They are under History.`);
  }

  return (
    <div class="notice bad banner row wrap">
      <span class="grow">
        {by === null
          ? `${file} was deleted in another tab or on disk, or is no longer UTF-8 text.`
          : `${file} was overwritten in another tab or on disk. ${effect}`}
      </span>
      <button onClick={restore}>Restore mine</button>
      <a class="button" href={href("scenario", draft.about.id, "history")}>
        See all versions
      </a>
      <IconButton icon={X} label="Dismiss this notice" onClick={() => draft.dismiss(file)} />
    </div>
  );
}
