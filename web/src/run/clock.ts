// The one timeline that every view of a run follows.
import { batch, signal } from "@preact/signals";
import { post, url, type Frame } from "../api";
import type { Mapping } from "../editable";
import { attempt } from "../shell/widgets";

export const SPEEDS = [0.25, 1, 2, 5, 15, 60, 300, 1800, 7200];

/** A speed that suits the scenario: crowds leave within minutes, and daily life takes hours. */
export function comfortableSpeed(scenario: Mapping): number {
  if (scenario.crowds) return 2;
  return scenario.fleet ? 60 : scenario.people ? 15 : 5;
}

/** The moment that a run's page shows, and whether and how fast it plays. */
export class Clock {
  /** Seconds from the start. */
  readonly at = signal(0);
  /** How far a replay can go. */
  readonly end = signal(0);
  readonly playing = signal(false);
  /** Null is as fast as possible. */
  readonly speed = signal<number | null>(null);
  /** The id of the live run whose present it shows. Without one, it replays. */
  readonly following = signal<string | null>(null);
  /** That of the live run, when it was last seen live. */
  liveSpeed?: number | null;
  /** The feeds whose frame is of another moment. A replay waits for them. */
  readonly awaited = signal<object[]>([]);
  /** While a command is under way, frames may still tell of the state before it. */
  private commands = 0;
  private commanded = 0;

  constructor(end: number) {
    this.end.value = end;
    this.speed.value = this.replaySpeed;
  }

  private get replaySpeed(): number {
    const end = this.end.peek();
    return end < 1800 ? 2 : end < 3 * 3600 ? 15 : 60;
  }

  toggle(): void {
    const play = !this.playing.value;
    if (play && !this.following.value && this.at.value >= this.end.value) this.at.value = 0;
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
      this.stopFollowing();
      this.at.value = Math.min(Math.max(seconds, 0), this.end.value);
    });
  }

  /** Goes to just after its start, when an incident is sure to have begun. */
  showIncident(start: number): void {
    this.seek(start + 0.001);
  }

  /** So many real seconds have passed. */
  tick(seconds: number): void {
    if (this.following.value || !this.playing.value || this.awaited.value.length) return;
    this.seek(this.at.value + seconds * (this.speed.value ?? SPEEDS.at(-1)!));
    if (this.at.value >= this.end.value) this.playing.value = false;
  }

  /** A frame of the present, which was `asked` for at that time. */
  follow(frame: Frame, asked: number): void {
    batch(() => {
      this.at.value = frame.at;
      this.end.value = Math.max(this.end.value, frame.at);
      if (!frame.live) this.stopFollowing();
      else if (!this.commands && asked > this.commanded)
        [this.playing.value, this.speed.value] = [!frame.live.paused, frame.live.speed];
    });
  }

  /** A replay never runs at full speed, since it would be over at once. */
  private stopFollowing(): void {
    if (!this.following.value) return;
    [this.following.value, this.playing.value] = [null, false];
    this.liveSpeed = this.speed.value;
    this.speed.value ??= this.replaySpeed;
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
