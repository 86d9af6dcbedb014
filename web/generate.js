// Writes src/generated/ from the server's OpenAPI document, which it reads from standard input.
// With --check it writes nothing, and fails if a file there is stale.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { json } from "node:stream/consumers";
import openapiTS, { astToString } from "openapi-typescript";

/** By the studio's form, the request that it makes. */
const FORMS = {
  run: "StartRequest",
  batch: "BatchRequest",
  corpus: "CorpusRequest",
  home: "RandomScenario",
  copies: "CopiesRequest",
  forecast: "ForecastRequest",
  place: "PlaceRequest",
};

const document = await json(process.stdin);
const { schemas } = document.components;

function fieldsOf({ properties }) {
  const fields = Object.entries(properties).map(([key, field]) => {
    const whole = [field, ...(field.anyOf ?? [])].find(({ type }) => type === "integer");
    const limits = whole
      ? { wholeFrom: field.minimum ?? whole.minimum, wholeTo: field.maximum }
      : { choices: field.examples };
    return [
      key,
      { key, label: field.title, about: field.description, default: field.default, ...limits },
    ];
  });
  return Object.fromEntries(fields);
}

const forms = Object.entries(FORMS).map(([form, name]) => [form, fieldsOf(schemas[name])]);
const types = await openapiTS({ ...document, paths: {} });
const files = {
  "src/generated/api.d.ts": `// Written by \`make types\`.\n${astToString(types)}`,
  "src/generated/options.json": `${JSON.stringify(Object.fromEntries(forms), null, 2)}\n`,
};

for (const [path, text] of Object.entries(files)) {
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  else if (!existsSync(path) || readFileSync(path, "utf8") !== text) {
    process.stderr.write(`web/${path} is stale. Run \`make types\`.\n`);
    process.exitCode = 1;
  }
}
