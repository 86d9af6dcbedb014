// Highlights SQL.
import { StreamLanguage } from "@codemirror/language";

const KEYWORDS = new Set(
  `all and as asc asof between by case cast cross desc describe distinct else end except exists
  filter from full group having ilike in inner interval is join left like limit not null offset on
  or order over partition pivot qualify right select summarize then union using when where
  with`.split(/\s+/),
);

export const sql = StreamLanguage.define({
  token(stream) {
    if (stream.match(/^--.*/)) return "comment";
    if (stream.match(/^'[^']*'?/)) return "string";
    if (stream.match(/^\d[\d.]*/)) return "number";
    if (!stream.match(/^("[^"]*"?|\w+)/)) stream.next();
    else if (KEYWORDS.has(stream.current().toLowerCase())) return "keyword";
    else if (stream.peek() === "(") return "variableName.function";
    return null;
  },
  languageData: { commentTokens: { line: "--" } },
});
