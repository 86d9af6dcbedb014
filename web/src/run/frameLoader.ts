// The frames of one run, for the moment that its clock shows.
import { batch, signal } from "@preact/signals";
import { get, url, type Frame } from "../api";
import type { Clock } from "./clock";

const FRAME_MS = 80;
const IDLE_MS = 400;
/** How long a frame of another moment may stay on the screen. */
const PATIENCE_MS = 250;

/** Loads a run's frames, one at a time. Movement is interpolated between two frames. */
export class FrameLoader {
  readonly frame = signal<Frame | null>(null);
  readonly error = signal<string | null>(null);
  before: Frame | null = null;
  private arrived = 0;
  private gap = FRAME_MS;
  /** The moment that the frame was asked for. It is NaN for the present of a live run. */
  private answered = NaN;
  private outdated = false;
  /** When the frame last was of the clock's moment, or one came quickly. */
  private current = performance.now();

  constructor(
    readonly id: string,
    readonly clock: Clock,
  ) {}

  /** From 0 at `before` to 1 at `frame`. */
  share(now: number): number {
    return Math.min(Math.max((now - this.arrived) / this.gap, 0), 1);
  }

  /** Whether the frame is of another moment than the clock, and no other has come for a while. */
  get behind(): boolean {
    return this.clock.awaited.value.includes(this);
  }

  /** A live run has gone further, and may now have rows of the clock's moment. */
  refresh(): void {
    this.outdated ||= (this.frame.peek()?.at ?? 0) < this.answered;
  }

  /** Keeps loading frames until the returned function is called. */
  start(): () => void {
    let [busy, last] = [false, -Infinity];
    const turn = (now: number) => {
      request = requestAnimationFrame(turn);
      const { at, following, playing } = this.clock;
      const resting = playing.value ? FRAME_MS : following.value ? IDLE_MS : 0;
      const wanted = following.value || this.outdated || at.value !== this.answered;
      if (wanted && !busy && now - last >= (this.error.value ? 2000 : resting)) {
        [busy, last] = [true, now];
        void this.fetch(following.value ? NaN : at.value, now).then(() => (busy = false));
      }
      this.checkLag(now);
    };
    let request = requestAnimationFrame(turn);
    return () => cancelAnimationFrame(request);
  }

  /** While it plays, a frame is always a little behind. */
  private checkLag(now: number): void {
    const { at, following, playing, stride, awaited } = this.clock;
    const shown = Number.isNaN(this.answered) ? this.frame.value?.at : this.answered;
    const lag = following.value || shown === undefined ? 0 : Math.abs(at.value - shown);
    const near = lag <= (playing.value ? stride : 0);
    if (near) this.current = now;
    const behind = !near && now - this.current > PATIENCE_MS;
    if (behind === this.behind) return;
    awaited.value = behind ? [...awaited.value, this] : awaited.value.filter((f) => f !== this);
  }

  private async fetch(at: number, asked: number): Promise<void> {
    const live = Number.isNaN(at);
    this.outdated = false;
    try {
      const frame = await get<Frame>(
        live ? url`runs/${this.id}/frame` : url`runs/${this.id}/frame?at=${at}`,
      );
      if (live && !this.clock.following.value) return;
      const now = performance.now();
      [this.gap, this.arrived] = [Math.min(now - this.arrived, 200), now];
      [this.before, this.answered] = [this.frame.value, at];
      if (now - asked < PATIENCE_MS) this.current = now; // it keeps up with a drag
      batch(() => {
        [this.frame.value, this.error.value] = [frame, null];
        if (live) this.clock.follow(frame, asked);
      });
    } catch (error) {
      this.error.value = (error as Error).message;
    }
  }
}
