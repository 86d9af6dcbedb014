// A scenario that is open: its texts, their undo history, and keeping them and the disk alike.
import { batch, computed, signal } from "@preact/signals";
import { get, post, Refused, request, url, type Checked, type Opened } from "../api";
import type { Editable, Mapping } from "../editable";
import { parse } from "../yaml/read";

type Texts = Record<string, string>;
/** What a tab remembers over a reload. `base` is what each unsaved text was changed from. */
interface Kept {
  unsaved: Record<string, { text: string; base: (string | undefined)[] }>;
  past: Texts[];
}

const SAVE_MS = 400;
const WATCH_MS = 2000;
const STEPS = 200;
const KEPT_CHARACTERS = 1_000_000;
const drafts = new Map<string, Promise<Draft>>();

/** One for each scenario, so that its history and unsaved edits outlive its page. */
export function openDraft(id: string): Promise<Draft> {
  if (!drafts.has(id)) {
    const opening = get<Opened>(url`scenarios/${id}`).then((about) => new Draft(about).start());
    opening.catch(() => drafts.delete(id));
    drafts.set(id, opening);
  }
  return drafts.get(id)!;
}

export class Draft {
  readonly main: string;
  readonly texts = signal<Texts>({});
  readonly past = signal<Texts[]>([]);
  readonly future = signal<Texts[]>([]);
  readonly checked = signal<Checked | null>(null);
  /** The files that have changed both here and on disk. They are not saved until that is settled. */
  readonly conflicts = signal<string[]>([]);
  readonly failure = signal<string | null>(null);
  private readonly disk = signal<Record<string, { text: string; version: string }>>({});
  readonly unsaved = computed(() =>
    Object.keys(this.texts.value).filter(
      (name) => this.texts.value[name] !== this.disk.value[name]?.text,
    ),
  );
  private readonly mainText = computed(() => this.texts.value[this.main]);
  /** Null while the text is not valid YAML. */
  readonly data = computed<Mapping | null>(() => parse(this.mainText.value));
  private sent: Texts = {};
  private work: Promise<unknown> = Promise.resolve();
  private timer: number | undefined;
  private typed = 0;
  private checks = 0;

  constructor(readonly about: Opened) {
    this.main = Object.keys(about.files)[0];
  }

  async start(): Promise<this> {
    await this.readChanged(this.about);
    const kept: Kept | null = JSON.parse(sessionStorage.getItem(this.key) ?? "null");
    this.past.value = kept?.past ?? [];
    for (const [name, { text, base }] of Object.entries(kept?.unsaved ?? {})) {
      const there = this.disk.value[name]?.text;
      this.texts.value = { ...this.texts.value, [name]: text };
      if (there !== undefined && there !== text && !base.includes(there)) this.conflict(name);
    }
    void this.save().then(() => this.check());
    return this;
  }

  get editable(): Editable {
    return {
      text: this.mainText.value,
      data: this.data.value ?? {},
      problems: this.problemsIn(this.main),
      change: (edit) => this.write(this.main, edit(this.mainText.value)),
    };
  }

  problemsIn(name: string) {
    return this.checked.value?.problems.filter((problem) => problem.file === name) ?? [];
  }

  /** What is `typed` without a break is one step of undo. */
  write(name: string, text: string, typed = false): void {
    if (text === this.texts.value[name]) return;
    const joins = typed && Date.now() - this.typed < 800;
    this.typed = typed ? Date.now() : 0;
    const past = joins ? this.past.value : [...this.past.value.slice(-STEPS), this.texts.value];
    this.become({ ...this.texts.value, [name]: text }, past, []);
  }

  undo = (): void => {
    const [past, now] = [this.past.value, this.texts.value];
    this.typed = 0;
    if (past.length) this.become(past.at(-1)!, past.slice(0, -1), [...this.future.value, now]);
  };

  redo = (): void => {
    const [future, now] = [this.future.value, this.texts.value];
    if (future.length) this.become(future.at(-1)!, [...this.past.value, now], future.slice(0, -1));
  };

  /** Either way, undo brings the other version back. */
  settle(name: string, keepMine: boolean): void {
    const [mine, theirs] = [this.texts.value[name], this.disk.value[name].text];
    this.conflicts.value = this.conflicts.value.filter((other) => other !== name);
    this.write(name, theirs);
    if (keepMine) this.write(name, mine);
  }

  /** Resolves when all that can be saved has been. */
  save(): Promise<unknown> {
    clearTimeout(this.timer);
    return this.inTurn(async () => {
      const names = this.unsaved.value.filter((name) => !this.conflicts.value.includes(name));
      if (!names.length) return;
      await this.readChanged();
      for (const name of names) if (!this.conflicts.value.includes(name)) await this.put(name);
      void this.check();
    });
  }

  /** Follows the disk until the result is called. */
  watch(): () => void {
    const look = async () => {
      if (document.hidden || this.about.example) return;
      await this.inTurn(async () => (await this.readChanged()) && void this.check());
      await this.save();
    };
    const timer = setInterval(look, WATCH_MS);
    return () => clearInterval(timer);
  }

  forget(): void {
    clearTimeout(this.timer);
    drafts.delete(this.about.id);
    sessionStorage.removeItem(this.key);
  }

  private get key(): string {
    return `draft ${this.about.id}`;
  }

  private become(texts: Texts, past: Texts[], future: Texts[]): void {
    batch(() => {
      this.texts.value = { ...this.texts.value, ...texts };
      [this.past.value, this.future.value] = [past, future];
    });
    this.keep();
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.save(), SAVE_MS);
  }

  private keep(): void {
    const size = Object.values(this.texts.value).reduce((sum, text) => sum + text.length, 1);
    const kept: Kept = { unsaved: {}, past: this.past.value.slice(-KEPT_CHARACTERS / size - 1) };
    for (const name of this.unsaved.value) {
      const settled = !this.conflicts.value.includes(name);
      const base = settled ? [this.disk.value[name]?.text, this.sent[name]] : [];
      kept.unsaved[name] = { text: this.texts.value[name], base };
    }
    try {
      sessionStorage.setItem(this.key, JSON.stringify(kept));
      onbeforeunload = null;
    } catch {
      // Too large for the browser's storage, so it has to ask before the page goes.
      sessionStorage.removeItem(this.key);
      onbeforeunload = (event) => void (this.unsaved.value.length && event.preventDefault());
    }
  }

  private inTurn(job: () => Promise<unknown>): Promise<unknown> {
    return (this.work = this.work.then(job).then(
      () => void (this.unsaved.value.length || (this.failure.value = null)),
      (error: Error) => (this.failure.value = error.message),
    ));
  }

  private async put(name: string): Promise<void> {
    const [text, there] = [this.texts.value[name], this.disk.value[name]];
    this.sent[name] = text;
    this.keep();
    try {
      const headers: HeadersInit = there ? { "if-match": there.version } : {};
      const answer = await request(this.file(name), { method: "PUT", headers, body: text });
      this.disk.value = { ...this.disk.value, [name]: { text, version: versionOf(answer) } };
      this.keep();
    } catch (error) {
      if (!(error instanceof Refused && error.status === 409)) throw error;
      await this.readChanged();
    }
  }

  /** Takes in what others have written. Says whether there was any. */
  private async readChanged(known?: Opened): Promise<boolean> {
    const { files } = known ?? (await get<Opened>(url`scenarios/${this.about.id}`));
    const changed = Object.keys(files).filter(
      (name) =>
        (name === this.main || /\.ail$/i.test(name)) &&
        files[name] !== this.disk.value[name]?.version,
    );
    for (const name of changed) {
      const answer = await request(this.file(name));
      const text = decoded(await answer.arrayBuffer(), name);
      const mine = this.unsaved.value.includes(name) && this.texts.value[name] !== text;
      this.disk.value = { ...this.disk.value, [name]: { text, version: versionOf(answer) } };
      if (mine) this.conflict(name);
      else if (known) this.texts.value = { ...this.texts.value, [name]: text };
      else this.write(name, text);
    }
    return changed.length > 0;
  }

  private conflict(name: string): void {
    this.conflicts.value = [...new Set([...this.conflicts.value, name])];
    if (this.main in this.texts.value) this.keep();
  }

  private async check(): Promise<void> {
    const number = ++this.checks;
    try {
      const body = { text: this.mainText.value };
      const found = await post<Checked>(url`scenarios/${this.about.id}/check`, body);
      if (number === this.checks) this.checked.value = found;
    } catch (error) {
      this.failure.value = (error as Error).message;
    }
  }

  private file(name: string): string {
    return url`scenarios/${this.about.id}/files/${name}`;
  }
}

const versionOf = (answer: Response) => answer.headers.get("etag")!.replaceAll('"', "");

/** Strictly, since saving would otherwise destroy the letters that could not be read. */
function decoded(bytes: ArrayBuffer, name: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${name} is not UTF-8 text. Save it as UTF-8, and reload this page.`);
  }
}
