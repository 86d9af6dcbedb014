// Where in the studio we are, kept in the address so that a reload comes back to it.
import { signal } from "@preact/signals";

function read(): string[] {
  try {
    return location.hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return [];
  }
}

export const route = signal(read());
addEventListener("hashchange", () => (route.value = read()));

export const href = (...parts: string[]) => "#/" + parts.map(encodeURIComponent).join("/");

export function go(...parts: string[]): void {
  location.hash = href(...parts);
}
