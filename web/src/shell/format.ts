// Numbers, durations and times as people read them.

export function number(value: number): string {
  const digits =
    Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 };
  return value.toLocaleString("en", digits);
}

export function count(n: number, thing: string): string {
  return `${number(n)} ${thing}${n === 1 ? "" : "s"}`;
}

/** Its two largest units, as in "2d 4h". */
export function duration(seconds: number): string {
  if (seconds < 60) return `${Number(seconds.toFixed(seconds < 10 ? 2 : 0))}s`;
  const whole = Math.round(seconds);
  const parts = [whole / 86400, (whole / 3600) % 24, (whole / 60) % 60, whole % 60].map(Math.floor);
  const first = parts.findIndex(Boolean);
  return [first, first + 1]
    .filter((n) => parts[n])
    .map((n) => parts[n] + ["d", "h", "min", "s"][n])
    .join(" ");
}

const formats = new Map<string, Intl.DateTimeFormat>();

/** The run's own clock, so many seconds from its start. */
export function clockOf(run: { start: string | null; timezone: string }, seconds: number): string {
  const format =
    formats.get(run.timezone) ??
    new Intl.DateTimeFormat("en-GB", {
      ...{ weekday: "short", day: "numeric", month: "short" },
      ...{ hour: "2-digit", minute: "2-digit", second: "2-digit" },
      timeZone: run.timezone,
    });
  formats.set(run.timezone, format);
  return format.format(Date.parse(run.start ?? "2020-01-01") + seconds * 1000);
}

export function ago(epochSeconds: number): string {
  const seconds = Date.now() / 1000 - epochSeconds;
  if (seconds < 60) return "just now";
  if (seconds < 86400) return `${duration(seconds).split(" ")[0]} ago`;
  return new Date(epochSeconds * 1000).toLocaleDateString("en-GB", { dateStyle: "medium" });
}

/** Those that have a value, as `--set` takes them. */
export function settingsOf(run: { parameters: object }): string[] {
  const given = Object.entries(run.parameters).filter(([, value]) => value !== null);
  return given.map(([name, value]) => `${name}=${shown(value)}`);
}

export const spaced = (key: string) => key.replaceAll("_", " ");

export function shown(value: unknown): string {
  return Array.isArray(value) ? value.join(", ") : String(value ?? "–");
}

/** With a capital, unless it begins with a key such as people.ada. */
export const sentence = (text: string) =>
  text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
