// The notes under a form's fields: hints from the schema, and problems.
import type { Path } from "../editable";
import { isEntry } from "../yaml/style";
import { problemsIn, useForm } from "./context";

export function Hint({ text, id }: { text?: string | null; id?: string }) {
  if (!text) return null;
  return (
    <p class="form-hint" id={id}>
      {text.split("`").map((part, n) => (n % 2 ? <code key={n}>{part}</code> : part))}
    </p>
  );
}

/** Those at `path`, but for those of named entries inside it, which show their own. */
export function Problems({ path }: { path: Path }) {
  const own = problemsIn(useForm(), path).filter(({ path: at }) =>
    at.every(
      (key, n) => n < path.length || typeof key === "number" || !isEntry(at.slice(0, n + 1)),
    ),
  );
  return <Messages messages={own.map(({ message }) => message)} />;
}

export function Messages({ messages }: { messages: string[] }) {
  return (
    <div class="form-problems" role="status">
      {messages.map((message, n) => (
        <p class="notice bad small" key={n}>
          {message}
        </p>
      ))}
    </div>
  );
}
