// The server's drawing of a plan while it is edited: walls, sensors' fields and radio coverage.
import { computed, signal, type ReadonlySignal } from "@preact/signals";
import { oneAtATime, post, url, type Checked, type Sketch } from "../api";
import type { Mapping } from "../editable";
import type { Draft } from "../scenario/draft";

/** The parts of a scenario on which walls, fields and coverage depend. */
const DRAWN = ["parameters", "plan", "sensors", "radios", "propagation"];

/** A drawing that follows a drag too. `radios` are those whose coverage is wanted. */
export class Preview {
  private readonly sketch = signal<Pick<Sketch, "plan" | "coverage"> | null>(null);

  constructor(
    private readonly draft: Draft,
    private readonly data: ReadonlySignal<Mapping>,
    private readonly radios: () => string[],
  ) {}

  /** The preview has no people, so their marks come from the last full check. */
  readonly plan = computed(() => {
    const [full, quick] = [this.draft.checked.value?.sketch?.plan, this.sketch.value?.plan];
    if (quick === undefined) return full ?? null;
    const others = (full?.marks ?? []).filter(({ section }) =>
      ["people", "things", "actuators"].includes(section),
    );
    return quick && { ...quick, crowds: full?.crowds ?? [], marks: [...quick.marks, ...others] };
  });
  readonly coverage = computed(() => (this.radios().length ? this.sketch.value?.coverage : null));
  /** The request, as text so that it changes only when the drawing would. */
  readonly question = computed(() => {
    const drawn = Object.entries(this.data.value).filter(([key]) => DRAWN.includes(key));
    return JSON.stringify({
      text: JSON.stringify(Object.fromEntries(drawn)),
      covering: this.radios(),
    });
  });

  readonly refresh = oneAtATime(async () => {
    const path = url`scenarios/${this.draft.about.id}/check`;
    // If the server is away, the draft says so.
    const found = await post<Checked>(path, JSON.parse(this.question.peek())).catch(() => null);
    if (found) this.sketch.value = found.sketch ?? { plan: null, coverage: null };
  });
}
