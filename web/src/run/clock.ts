// The one timeline that every view of a run follows, and the frames that go with it.
import { batch, signal } from "@preact/signals";
import { get, post, url, type Frame } from "../api";
import type { Mapping } from "../editable";
import { attempt } from "../shell/parts";

export const SPEEDS = [0.25, 1, 2, 5, 15, 60, 300, 1800, 7200];
const FRAME_MS = 80;
const IDLE_MS = 400;

/** Crowds are gone in minutes, and daily life takes hours. */
export function comfortableSpeed(scenario: Mapping): number {
  if (scenario.crowds) return 2;
  return scenario.fleet ? 60 : scenario.people ? 15 : 5;
}

export class Clock {
  /** Seconds from the start. */
  readonly at = signal(0);
  readonly playing = signal(false);
  /** Null is as fast as possible. */
  readonly speed = signal<number | null>(null);
  /** The id of the live run whose present it shows. Without one, it replays. */
  readonly following = signal<string | null>(null);
  /** While a command is under way, frames may still tell of the state before it. */
  private commands = 0;
  private commanded = 0;

  /** `end` is how far a replay can go. */
  constructor(public end: number) {
    this.speed.value = end < 1800 ? 2 : end < 3 * 3600 ? 15 : 60;
  }

  toggle(): void {
    const play = !this.playing.value;
    if (play && !this.following.value && this.at.value >= this.end) this.at.value = 0;
    this.playing.value = play;
    void this.command({ do: play ? "play" : "pause" });
  }

  setSpeed(speed: number | null): void {
    this.speed.value = speed;
    void this.command({ speed });
  }

  /** What a second of playing would take. */
  get stride(): number {
    return this.speed.value ?? 3600;
  }

  step(): void {
    this.playing.value = false;
    if (!this.following.value) this.seek(this.at.value + this.stride);
    void this.command({ do: "step", length: `${this.stride}s` });
  }

  seek(seconds: number): void {
    batch(() => {
      if (this.following.value) this.playing.value = false;
      this.following.value = null;
      this.at.value = Math.min(Math.max(seconds, 0), this.end);
    });
  }

  /** So many real seconds have passed. */
  tick(seconds: number): void {
    if (this.following.value || !this.playing.value) return;
    this.seek(this.at.value + seconds * (this.speed.value ?? SPEEDS.at(-1)!));
    if (this.at.value >= this.end) this.playing.value = false;
  }

  /** A frame of the present, which was `asked` for at that time. */
  follow(frame: Frame, asked: number): void {
    batch(() => {
      this.at.value = frame.at;
      this.end = Math.max(this.end, frame.at);
      if (!frame.live) [this.following.value, this.playing.value] = [null, false];
      else if (!this.commands && asked > this.commanded)
        [this.playing.value, this.speed.value] = [!frame.live.paused, frame.live.speed];
    });
  }

  private async command(body: object): Promise<void> {
    const id = this.following.value;
    if (!id) return;
    this.commands++;
    await attempt(() => post(url`runs/${id}/control`, body));
    this.commands--;
    this.commanded = performance.now();
  }
}

/** Asks for one frame at a time. Between two, what moves is drawn part of the way. */
export class Feed {
  readonly frame = signal<Frame | null>(null);
  readonly error = signal<string | null>(null);
  before: Frame | null = null;
  private arrived = 0;
  private gap = FRAME_MS;

  constructor(
    readonly id: string,
    readonly clock: Clock,
  ) {}

  /** From 0 at `before` to 1 at `frame`. */
  share(now: number): number {
    return Math.min(Math.max((now - this.arrived) / this.gap, 0), 1);
  }

  /** It goes on until the result is called. */
  start(): () => void {
    let wanted = true;
    const loop = async () => {
      let [shown, last] = [NaN, -Infinity];
      while (wanted) {
        const [now, { at, following, playing }] = [performance.now(), this.clock];
        const rest = this.error.value
          ? 2000
          : playing.value
            ? FRAME_MS
            : following.value
              ? IDLE_MS
              : 0;
        if (now - last >= rest && (following.value || at.value !== shown)) {
          [shown, last] = [following.value ? NaN : at.value, now];
          if (!(await this.fetch(shown, now))) shown = NaN;
        }
        await new Promise(requestAnimationFrame);
      }
    };
    void loop();
    return () => (wanted = false);
  }

  private async fetch(at: number, asked: number): Promise<boolean> {
    const live = Number.isNaN(at);
    try {
      const frame = await get<Frame>(
        live ? url`runs/${this.id}/frame` : url`runs/${this.id}/frame?at=${at}`,
      );
      if (live && !this.clock.following.value) return true;
      const now = performance.now();
      [this.gap, this.arrived] = [Math.min(now - this.arrived, 200), now];
      this.before = this.frame.value;
      batch(() => {
        [this.frame.value, this.error.value] = [frame, null];
        if (live) this.clock.follow(frame, asked);
      });
    } catch (error) {
      this.error.value = (error as Error).message;
    }
    return !this.error.value;
  }
}
