// What the pages say while the server does not answer.
import { NO_SERVER, reachable, request, url } from "../api";
import { useLoad } from "./hooks";

/** A banner, which asks again and again so that it goes once the server is back. */
export function NoServer() {
  useLoad(() => request(url`palette`), [], 2000);
  return (
    <p class="notice bad banner" role="alert">
      {NO_SERVER} What this page shows may be out of date.
    </p>
  );
}

/** Without the server, nobody knows whether what was live still is. */
function knownStatus(status: string): string {
  return status === "live" && !reachable.value ? "unknown" : status;
}

/** The status of a run or a study. */
export function StatusTag({ status }: { status: string }) {
  const known = knownStatus(status);
  return <span class={`tag ${known}`}>{known}</span>;
}
