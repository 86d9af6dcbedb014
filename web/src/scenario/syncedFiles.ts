// Keeps the texts of an open scenario and its files on disk alike.
import { batch, computed, signal } from "@preact/signals";
import { get, ApiError, request, url, type Opened, type Version } from "../api";

export type Texts = Record<string, string>;
/** Null stands for no such file. */
export type Changes = Record<string, string | null>;

/** `base` is what a text was changed from, and then what was on its way to the server. */
export interface KeptFiles {
  texts: Texts;
  unsaved: Record<string, { base: (string | null)[] }>;
}

interface OnDisk {
  /** Null if it is not UTF-8. */
  text: string | null;
  version: string;
}

interface Listener {
  saved(name: string, before: string | null, after: string | null): void;
  /** `followed` is false for a conflict, in which the text here stays. */
  changedElsewhere(
    name: string,
    before: string | null,
    after: string | null,
    followed: boolean,
  ): void;
  /** What `kept` gives has changed. */
  keep(): void;
}

/** The scenario file and its scripts, as they are in this tab and as they were last seen on disk. */
export class SyncedFiles {
  readonly texts = signal<Texts>({});
  readonly disk = signal<Record<string, OnDisk>>({});
  /** The version on disk from which each text here comes. */
  readonly bases = signal<Texts>({});
  readonly unsaved = computed(() =>
    Object.keys({ ...this.texts.value, ...this.disk.value }).filter(
      (name) => this.mine(name) !== this.theirs(name),
    ),
  );
  /** The files that have changed both here and on disk. They are not saved until that is settled. */
  readonly conflicts = computed(() =>
    this.unsaved.value.filter((name) => this.theirs(name) !== this.base(name)),
  );
  /** What has been sent, until the server answers. */
  private readonly sent: Changes = {};

  constructor(
    private readonly about: Opened,
    private readonly listener: Listener,
  ) {}

  mine = (name: string): string | null => this.texts.value[name] ?? null;
  theirs = (name: string): string | null => this.disk.value[name]?.text ?? null;
  base = (name: string): string | null => this.bases.value[name] ?? null;

  get kept(): KeptFiles {
    const unsaved = this.unsaved.value.map((name) => {
      const sent = name in this.sent ? [this.sent[name]] : [];
      return [name, { base: [this.base(name), ...sent] }];
    });
    return { texts: this.texts.value, unsaved: Object.fromEntries(unsaved) };
  }

  async start(kept: KeptFiles | null): Promise<void> {
    this.texts.value = this.bases.value = kept?.texts ?? {};
    for (const [name, { base }] of Object.entries(kept?.unsaved ?? {})) {
      this.bases.value = changed(this.bases.value, { [name]: base[0] ?? null });
      if (base.length > 1) this.sent[name] = base[1];
    }
    await this.readChanged(this.about);
    const { id, main } = this.about;
    if (this.mine(main) !== null) return;
    // The file has been deleted, so its last version stands in.
    const [last] = await get<Version[]>(url`scenarios/${id}/history?file=${main}`);
    const text = last && (await textOf(await request(url`scenarios/${id}/history/${last.number}`)));
    if (typeof text !== "string") throw new Error(`${main} is not UTF-8 text. Save it as UTF-8.`);
    this.texts.value = { [main]: text, ...this.texts.value };
    this.bases.value = { [main]: text, ...this.bases.value };
  }

  change(changes: Changes): void {
    batch(() => {
      this.texts.value = changed(this.texts.value, changes);
      for (const name in changes) if (changes[name] === this.theirs(name)) this.accept(name);
    });
  }

  /** From now on, the version on disk has been seen, and may be saved over. */
  accept(name: string): void {
    this.bases.value = changed(this.bases.value, { [name]: this.theirs(name) });
  }

  /** Says whether there was anything to save. */
  async save(): Promise<boolean> {
    const isDue = (name: string) =>
      this.unsaved.value.includes(name) && !this.conflicts.value.includes(name);
    if (!this.unsaved.value.some(isDue)) return false;
    await this.readChanged();
    // In this order, the scenario on disk never names a script that is not there.
    const rank = (name: string) =>
      this.mine(name) === null ? 2 : Number(name === this.about.main);
    for (const name of this.unsaved.value.toSorted((a, b) => rank(a) - rank(b)))
      if (isDue(name)) await this.send(name);
    return true;
  }

  /** Takes in what others have written. Says whether there was any. */
  async readChanged(known?: Opened): Promise<boolean> {
    const { files } = known ?? (await openScenario(this.about.id));
    const names = Object.keys(files).filter(
      (name) => this.isText(name) && this.disk.value[name]?.version !== files[name],
    );
    for (const name of names) this.takeIn(name, await this.read(name));
    const seen = Object.keys(known ? this.bases.value : this.disk.value);
    const gone = seen.filter((name) => !(name in files));
    for (const name of gone) this.takeIn(name, null);
    return names.length + gone.length > 0;
  }

  isText(name: string): boolean {
    return name === this.about.main || /\.ail$/i.test(name);
  }

  /** Null if it has gone since it was listed. */
  private async read(name: string): Promise<OnDisk | null> {
    try {
      const answer = await request(this.address(name));
      return { text: await textOf(answer), version: versionOf(answer) };
    } catch (error) {
      if (error instanceof ApiError && error.status === 404) return null;
      throw error;
    }
  }

  private async send(name: string): Promise<void> {
    const [text, there] = [this.mine(name), this.disk.value[name]];
    this.sent[name] = text;
    this.listener.keep();
    try {
      const headers: HeadersInit = there ? { "if-match": there.version } : {};
      const method = text === null ? "DELETE" : "PUT";
      const answer = await request(this.address(name), { method, headers, body: text });
      this.takeIn(name, text === null ? null : { text, version: versionOf(answer) });
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      delete this.sent[name];
      await this.readChanged();
    }
  }

  private takeIn(name: string, found: OnDisk | null): void {
    const [mine, base, text] = [this.mine(name), this.base(name), found?.text ?? null];
    const isOurs = name in this.sent && text === this.sent[name];
    delete this.sent[name];
    batch(() => {
      this.disk.value = changed(this.disk.value, { [name]: found });
      if (isOurs) this.listener.saved(name, base, text);
      if (isOurs || text === mine) return this.accept(name);
      if (text === base) return;
      // The page cannot do without the scenario's own text.
      const follows = mine === base && (text !== null || name !== this.about.main);
      if (follows) this.change({ [name]: text });
      this.listener.changedElsewhere(name, base, text, follows);
    });
    this.listener.keep();
  }

  private address(name: string): string {
    return url`scenarios/${this.about.id}/files/${name}`;
  }
}

export function openScenario(id: string): Promise<Opened> {
  return get(url`scenarios/${id}?deleted=true`);
}

/** Null unless it is UTF-8, since saving would destroy the letters that could not be read. */
export async function textOf(answer: Response): Promise<string | null> {
  const bytes = await answer.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return null;
  }
}

const versionOf = (answer: Response) => answer.headers.get("etag")!.replaceAll('"', "");

function changed<T>(record: Record<string, T>, changes: Record<string, T | null>) {
  const all = Object.entries({ ...record, ...changes });
  return Object.fromEntries(all.filter((entry): entry is [string, T] => entry[1] !== null));
}
