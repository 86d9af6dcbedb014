// A scenario that is open: its edits, their undo history, and when they are saved and checked.
import { batch, computed, signal } from "@preact/signals";
import { NO_SERVER, oneAtATime, post, request, url, type Checked, type Opened } from "../api";
import type { Editable, Edited, Mapping, Problem, Sources, Renaming } from "../editable";
import { strandedBy } from "../plan/contents";
import { dismissMessage, say } from "../shell/widgets";
import { discard } from "../yaml/discard";
import type { Vocabulary } from "../yaml/implied";
import { scriptFilesIn } from "../yaml/mentions";
import { parse } from "../yaml/read";
import { rename } from "../yaml/rename";
import { ReplacedEdits, type KeptNotices } from "./replacedEdits";
import { withinSize } from "./undoLimit";
import { openScenario, SyncedFiles, type Changes, type KeptFiles } from "./syncedFiles";

/** What a tab remembers over a reload. */
interface Kept extends KeptFiles {
  past: Changes[];
  future: Changes[];
  replaced?: KeptNotices;
}

const SAVE_MS = 400;
const WATCH_MS = 2000;
const UNDO_CHARACTERS = 50_000_000;
/** The size of the undo history kept over a reload. Storing it all would slow each keystroke. */
const KEPT_CHARACTERS = { whileOpen: 10_000, onLeaving: 1_000_000 };
const drafts = new Map<string, Promise<Draft>>();

/** One for each scenario, so that its history and unsaved edits outlive its page. */
export function openDraft(id: string, known: Vocabulary): Promise<Draft> {
  if (!drafts.has(id)) {
    const opening = openScenario(id).then((about) => new Draft(about, known).start());
    opening.catch(() => drafts.delete(id));
    drafts.set(id, opening);
  }
  return drafts.get(id)!;
}

/** A scenario that is open for editing, with its undo history and its latest check. */
export class Draft {
  readonly main: string;
  readonly files: SyncedFiles;
  readonly replaced = new ReplacedEdits();
  /** Each step holds only the files that it changes. */
  readonly past = signal<Changes[]>([]);
  readonly future = signal<Changes[]>([]);
  readonly checked = signal<Checked | null>(null);
  readonly failure = signal<string | null>(null);
  /** Every renaming on this page, undone or not. A paste applies those made since its copy. */
  readonly renamings: Renaming[] = [];
  private readonly mainText = computed(() => this.files.texts.value[this.main]);
  /** Null while the text is not valid YAML. */
  readonly data = computed<Mapping | null>(() => parse(this.mainText.value));
  private work: Promise<unknown> = Promise.resolve();
  private timer: number | undefined;
  private retry: number | undefined;
  private typed = 0;
  /** Only a scenario that was edited in this tab takes up room in the browser's storage. */
  private edited = false;
  private keptCharacters = KEPT_CHARACTERS.whileOpen;

  constructor(
    readonly about: Opened,
    private readonly known: Vocabulary,
  ) {
    this.main = about.main;
    this.files = new SyncedFiles(about, {
      saved: (name, before, after) => this.replaced.saved(name, before ?? "", after ?? ""),
      changedElsewhere: (name, before, after, followed) => {
        this.forgetHistory(name);
        if (followed && before !== null && !this.replaced.changedElsewhere(name, before, after))
          say(`${name} was changed elsewhere. The version before is under History.`);
      },
      keep: () => this.keep(),
    });
  }

  async start(): Promise<this> {
    const kept: Kept | null = JSON.parse(sessionStorage.getItem(this.key) ?? "null");
    [this.past.value, this.future.value] = [kept?.past ?? [], kept?.future ?? []];
    if (kept?.replaced) this.replaced.kept = kept.replaced;
    await this.files.start(kept);
    this.edited = kept !== null;
    this.keep();
    addEventListener("beforeunload", this.askIfUnsaved);
    addEventListener("pagehide", this.keepAll);
    void this.save().then(() => this.check());
    return this;
  }

  get editable(): Editable {
    return {
      text: this.mainText.value,
      data: this.data.value ?? {},
      problems: this.problemsIn(this.main),
      change: (edit) => this.write({ [this.main]: edit(this.mainText.value) }),
      addFile: async (file) => {
        const address = url`scenarios/${this.about.id}/files/${file.name}`;
        await request(address, { method: "PUT", body: file });
        return file.name;
      },
      rename: (path, name) => {
        this.apply(rename(this.sources, path, name, this.known));
        this.renamings.push({ path, name });
      },
      discard: (paths, keepsContents) => {
        const contents = keepsContents ? [] : strandedBy(this.data.value ?? {}, paths);
        const edited = discard(this.sources, paths, contents);
        if (contents.length)
          edited.notes.push("On the plan, Shift + Delete keeps what is in a room.");
        this.apply(edited);
      },
    };
  }

  /** A scenario that lies loose in the workspace shares its folder with the scripts of others. */
  get sources(): Sources {
    const { [this.main]: text, ...beside } = this.files.texts.value;
    const used = scriptFilesIn(text).map(([file]) => file);
    const isOwn = ([file]: string[]) => this.about.id !== this.main || used.includes(file);
    return { text, scripts: Object.fromEntries(Object.entries(beside).filter(isOwn)) };
  }

  problemsIn(name: string) {
    return this.checked.value?.problems.filter((problem) => this.fileOf(problem) === name) ?? [];
  }

  /** A problem names its file without the folder that it may lie in. */
  fileOf({ file }: Problem): string | undefined {
    const names = Object.keys(this.files.texts.value);
    return names.includes(file) ? file : names.find((name) => name.endsWith(`/${file}`));
  }

  /** One step of undo. What is `typed` into one file without a break joins the last step. */
  write(changes: Changes, typed = false): void {
    const step = Object.fromEntries(
      Object.entries(changes).filter(([name, text]) => text !== this.files.mine(name)),
    );
    const [[name], past] = [Object.keys(step), this.past.value];
    if (name === undefined) return;
    const joins = typed && Date.now() - this.typed < 800 && name in (past.at(-1) ?? {});
    this.typed = typed ? Date.now() : 0;
    this.become(step, joins ? past : [...past, this.inverse(step)], []);
  }

  undo = (): void => {
    const [past, step] = [this.past.value, this.past.value.at(-1)];
    this.typed = 0;
    if (!step) return;
    this.become(step, past.slice(0, -1), [...this.future.value, this.inverse(step)]);
    dismissMessage();
  };

  redo = (): void => {
    const [future, step] = [this.future.value, this.future.value.at(-1)];
    if (step) this.become(step, [...this.past.value, this.inverse(step)], future.slice(0, -1));
  };

  /** Makes this the file's text, also in a conflict. Undo brings back each version that it replaces. */
  choose(name: string, text: string | null): void {
    batch(() => {
      const theirs = this.files.theirs(name);
      if (this.files.conflicts.value.includes(name) && theirs !== null)
        this.write({ [name]: theirs });
      this.files.accept(name);
      this.write({ [name]: text });
      this.dismiss(name);
    });
    void this.save();
  }

  dismiss(name: string): void {
    this.replaced.dismiss(name);
    this.keep();
  }

  /** Resolves when all that can be saved has been. */
  save(): Promise<unknown> {
    clearTimeout(this.timer);
    return this.inTurn(async () => (await this.files.save()) && void this.check());
  }

  /** Call this before anything that reads the files from the disk. */
  async saveAll(): Promise<void> {
    await this.save();
    if (this.files.unsaved.value.length) throw new Error("The scenario must be saved first.");
  }

  /** Watches for changes on disk until the returned function is called. */
  watch(): () => void {
    const look = async () => {
      if (!document.hidden && !this.about.example)
        await this.inTurn(async () => (await this.files.readChanged()) && void this.check());
      await this.save();
    };
    const timer = setInterval(look, WATCH_MS);
    addEventListener("focus", look);
    return () => (clearInterval(timer), removeEventListener("focus", look));
  }

  forget(): void {
    clearTimeout(this.timer);
    clearTimeout(this.retry);
    drafts.delete(this.about.id);
    sessionStorage.removeItem(this.key);
    removeEventListener("beforeunload", this.askIfUnsaved);
    removeEventListener("pagehide", this.keepAll);
  }

  private get key(): string {
    return `draft ${this.about.id}`;
  }

  private apply({ text, scripts, notes }: Edited): void {
    this.write({ [this.main]: text, ...scripts });
    if (notes.length) say(notes.join(" "));
  }

  private inverse(step: Changes): Changes {
    return Object.fromEntries(Object.keys(step).map((name) => [name, this.files.mine(name)]));
  }

  /** Once someone else has written a file, no undo may take it back to before that. */
  private forgetHistory(name: string): void {
    for (const steps of [this.past, this.future]) {
      // Nor may one take back only the other files of a step that changed this one too.
      const fixed = new Set([name]);
      const stays = (step: Changes) => {
        const goes = Object.keys(step).some((file) => fixed.has(file));
        if (goes) Object.keys(step).forEach((file) => fixed.add(file));
        return !goes;
      };
      steps.value = steps.value.toReversed().filter(stays).reverse();
    }
  }

  private become(changes: Changes, past: Changes[], future: Changes[]): void {
    batch(() => {
      this.files.change(changes);
      [this.past.value, this.future.value] = [withinSize(past, UNDO_CHARACTERS), future];
    });
    this.edited = true;
    this.keep();
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.save(), SAVE_MS);
  }

  private keep(): void {
    if (!this.edited) return;
    const latest = (steps: Changes[]) => withinSize(steps, this.keptCharacters);
    const history = { past: latest(this.past.value), future: latest(this.future.value) };
    const kept: Kept = { ...this.files.kept, ...history, replaced: this.replaced.kept };
    try {
      sessionStorage.setItem(this.key, JSON.stringify(kept));
    } catch {
      // It is too large for the browser's storage, and what is there is out of date.
      sessionStorage.removeItem(this.key);
    }
  }

  private readonly keepAll = (): void => {
    this.keptCharacters = KEPT_CHARACTERS.onLeaving;
    this.keep();
  };

  private readonly askIfUnsaved = (event: BeforeUnloadEvent): void => {
    // A field puts what has been typed into the file when it is left.
    document.querySelector<HTMLElement>("input:focus, textarea:focus")?.blur();
    if (this.files.unsaved.value.length) event.preventDefault();
  };

  private inTurn(job: () => Promise<unknown>): Promise<unknown> {
    return (this.work = this.work.then(job).then(
      () => void (this.files.unsaved.value.length || (this.failure.value = null)),
      (error: Error) => this.fail(error),
    ));
  }

  /** While the server is away it tries again and again, whichever page is shown by then. */
  private fail({ message }: Error): void {
    this.failure.value = message;
    if (message !== NO_SERVER) return;
    clearTimeout(this.retry);
    this.retry = window.setTimeout(() => this.save().then(this.check), WATCH_MS);
  }

  private readonly check = oneAtATime(async () => {
    try {
      const body = { text: this.mainText.value, unused_scripts: true };
      this.checked.value = await post<Checked>(url`scenarios/${this.about.id}/check`, body);
    } catch (error) {
      const { message } = error as Error;
      if (message === NO_SERVER) return this.fail(error as Error);
      const problem = { file: this.main, line: null, column: null, fields: [] };
      const problems = [{ ...problem, message: `It could not be checked. ${message}` }];
      this.checked.value = { sketch: this.checked.value?.sketch ?? null, problems, warnings: [] };
    }
  });
}
