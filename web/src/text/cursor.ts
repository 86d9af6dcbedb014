// Where the cursor is in a scenario. It reads only the text before it, which may be half typed.
import type { Mapping, Path } from "../editable";

export interface Cursor {
  /** Of the value that is being typed; or of the mapping, if it is a key. */
  path: Path;
  /** In a fresh line below a key or after a dash, it may be either. */
  role: "key" | "value" | "either" | "literal" | "comment";
  /** The keys so far of each mapping on the path, with their plain values. */
  given: Mapping[];
}

interface Level {
  /** Null between brackets. */
  indent: number | null;
  list: boolean;
  key?: string | number;
  given: Mapping;
}

const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'[^']*'`;
const plain = (stops: string) =>
  String.raw`(?:[^\s:${stops}]|:(?=[^\s${stops}])| +(?=[^\s#:${stops}]))+`;
const token = (stops: string) =>
  new RegExp(
    String.raw`\s*(#.*|[&*][^\s,\]}]+|-(?=\s)|[\[\]{},]|(${QUOTED}|${plain(stops)})( *:)?|\S)`,
    "y",
  );
const [IN_BLOCK, IN_FLOW] = [token(""), token(String.raw`,\[\]{}`)];

export function cursorAfter(text: string): Cursor {
  const levels: Level[] = [];
  const top = (): Level | undefined => levels.at(-1);
  const inFlow = () => top()?.indent === null;
  const popWhile = (test: (level: Level) => boolean) => {
    while (levels.length && test(top()!)) levels.pop();
  };
  function enter(indent: number, list: boolean): Level {
    popWhile((level) => level.indent! > indent || (level.indent === indent && level.list && !list));
    if (top()?.indent !== indent || top()?.list !== list) levels.push({ indent, list, given: {} });
    return top()!;
  }

  let role: Cursor["role"] = "either";
  let column = 0;
  const lines = text.split("\n");
  for (const [n, line] of lines.entries()) {
    const indent = line.search(/\S|$/);
    const outer = levels.findLast((level) => level.indent !== null)?.indent ?? -1;
    column = line.length;
    if (role === "literal" && (indent > outer || (!line.trim() && n < lines.length - 1))) continue;
    // A bracket that was never closed ends where its entry does.
    if (indent <= outer && /[^\s\]}#]/.test(line[indent] ?? "")) popWhile(inFlow);
    role = "either";
    for (let at = 0; ;) {
      const pattern = inFlow() ? IN_FLOW : IN_BLOCK;
      pattern.lastIndex = at;
      const [, whole, word, colon] = pattern.exec(line) ?? [];
      if (!whole) break;
      at = pattern.lastIndex;
      const [level, start] = [top(), at - whole.length];
      const name = word?.replace(/^["']|["']$/g, "");
      if (whole[0] === "#") {
        if (role !== "literal") role = "comment";
      } else if (whole === "{" || whole === "[") {
        const list = whole === "[";
        levels.push({ indent: null, list, key: list ? 0 : undefined, given: {} });
      } else if (inFlow() && (whole === "}" || whole === "]")) {
        levels.pop();
      } else if (level && inFlow() && whole === ",") {
        level.key = level.list ? Number(level.key) + 1 : undefined;
      } else if (whole === "-" && !inFlow()) {
        const list = enter(start, true);
        list.key = Number(list.key ?? -1) + 1;
      } else if (colon) {
        const mapping = level && inFlow() ? level : enter(start, false);
        mapping.given[(mapping.key = name)] = null;
        role = "value";
      } else if (level?.key !== undefined && word) {
        level.given[level.key] = name;
        if (/^[|>][-+\d]*$/.test(word)) role = "literal";
      }
    }
  }

  if (role === "either" && !inFlow()) {
    popWhile(({ indent, list }) => indent! > column || (indent === column && list));
    if (!levels.length || top()?.indent === column) enter(column, false).key = undefined;
  }
  if (role === "either" || role === "value") {
    role = top()?.key === undefined ? "key" : inFlow() ? "value" : role;
  }
  return {
    path: levels.flatMap(({ key }) => (key === undefined ? [] : [key])),
    role,
    given: levels.map(({ given }) => given),
  };
}
