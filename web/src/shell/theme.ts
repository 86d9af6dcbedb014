// Light and dark, and the colours of what is drawn on a canvas.
import { computed, effect, signal } from "@preact/signals";

const system = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(system.matches);
system.addEventListener("change", () => (systemIsDark.value = system.matches));
const chosen = signal(localStorage.getItem("theme"));

export const dark = computed(() => (chosen.value ? chosen.value === "dark" : systemIsDark.value));
effect(() => void (document.documentElement.dataset.theme = dark.value ? "dark" : "light"));

/** Going back to the system's choice follows the system again. */
export function toggleTheme(): void {
  const wantsDark = !dark.value;
  chosen.value = wantsDark === systemIsDark.value ? "" : wantsDark ? "dark" : "light";
  localStorage.setItem("theme", chosen.value);
}

const PAIRS = {
  page: ["#f6f5f2", "#15171c"],
  grid: ["#e7e5de", "#21242c"],
  floor: ["#ffffff", "#22262e"],
  ink: ["#2d3340", "#d5d9e2"],
  soft: ["#6d7482", "#9099a8"],
  object: ["#e9dfcc", "#453f34"],
  objectLine: ["#ab9a77", "#85785d"],
  door: ["#b58a52", "#c9a06a"],
  window: ["#6fbfe6", "#5aa7cf"],
  sensor: ["#1f6fa8", "#6cb4e8"],
  radio: ["#23804f", "#68c594"],
  actuator: ["#7a43ad", "#c39bea"],
  thing: ["#8a6a12", "#e0c068"],
  person: ["#d9572b", "#ff8f63"],
  lit: ["#f2a900", "#ffd25e"],
  bad: ["#c62f25", "#f2736a"],
};
export type Colours = Record<keyof typeof PAIRS, string>;

export const colours = computed(
  () =>
    Object.fromEntries(
      Object.entries(PAIRS).map(([name, pair]) => [name, pair[Number(dark.value)]]),
    ) as Colours,
);
