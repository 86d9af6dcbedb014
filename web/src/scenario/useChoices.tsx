// The form of a run or a study: its fields, and each problem beside the field that can fix it.
import { useEffect, useRef, useState } from "preact/hooks";
import { ApiError } from "../api";
import type { Mapping } from "../editable";
import { sentence } from "../shell/format";
import { faultIn, requestFrom, shownIn, typedFor, type Choice } from "./choices";
import { ChoiceField } from "./ChoiceField";

/** By the key of a field, or by "" for what belongs to none. */
type Faults = Record<string, string>;

/** A message's leading key, which is left out when the message is shown beside its field. */
const KEY_BEFORE_VALUE = /^\S+: (?=")/;

export function useChoices(scenario: string, form: string, choices: Choice[]) {
  const typed = typedFor(scenario, form);
  const [faults, setFaults] = useState<Faults>({});
  const [refusals, setRefusals] = useState(0);
  const element = useRef<HTMLElement>(null);
  useEffect(() => {
    const field = element.current?.querySelector<HTMLElement>("[aria-invalid=true]");
    field?.closest("details")?.setAttribute("open", "");
    field?.focus();
  }, [refusals]);

  function refuse(found: Faults) {
    setFaults(found);
    setRefusals((count) => count + 1);
  }

  /** `send` gets the values that the fields show, and no others. */
  async function submit(send: (request: Mapping) => Promise<void>) {
    const found = choices.flatMap((choice) => {
      const fault = faultIn(choice, shownIn(choice, typed.value));
      return fault ? [[choice.key, fault]] : [];
    });
    if (found.length) return refuse(Object.fromEntries(found));
    setFaults({});
    try {
      await send(requestFrom(choices, typed.value));
    } catch (error) {
      refuse(faultsIn(error as Error, choices));
    }
  }

  const field = (choice: Choice) => (
    <ChoiceField
      key={choice.key}
      choice={choice}
      value={shownIn(choice, typed.value)}
      fault={faults[choice.key]}
      onChange={(value) => {
        typed.value = { ...typed.value, [choice.key]: value };
        setFaults({ ...faults, [choice.key]: "" });
      }}
    />
  );

  return {
    element,
    field,
    submit,
    reset: Object.keys(requestFrom(choices, typed.value)).length > 0 && (
      <button class="quiet small" onClick={() => ((typed.value = {}), setFaults({}))}>
        Reset
      </button>
    ),
    refusal: faults[""] && (
      <p class="notice bad" role="alert">
        {faults[""]}
      </p>
    ),
  };
}

function faultsIn(error: Error, choices: Choice[]): Faults {
  const problems = error instanceof ApiError ? error.problems : [];
  if (!problems.length) return { "": error.message };
  const faults: Faults = {};
  const others: string[] = [];
  for (const { file, line, message, fields } of problems) {
    const key = fields.find((field) => choices.some((choice) => choice.key === field));
    if (key) faults[key] ??= sentence(message.replace(KEY_BEFORE_VALUE, ""));
    else others.push(line ? `${file}:${line}: ${message}` : sentence(message));
  }
  return { ...faults, "": others.join("\n") };
}
