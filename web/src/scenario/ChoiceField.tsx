// A field for one parameter or option of a run or a study.
import { useId } from "preact/hooks";
import { joined, optionsOf, split, written, type Choice } from "./choices";

interface Props {
  choice: Choice;
  value: string;
  fault?: string;
  onChange(to: string): void;
}

const WORDS = new Map([
  ["true", "yes"],
  ["false", "no"],
]);

export function ChoiceField(props: Props) {
  const { choice, value, fault } = props;
  const { label, min, max } = choice;
  const [usual, options, faultId] = [written(choice.default), optionsOf(choice), useId()];
  const marks = { "aria-invalid": !!fault, "aria-describedby": fault ? faultId : undefined };
  return (
    <div class="choice">
      {options && choice.several ? (
        <Ticks {...props} options={options} marks={marks} />
      ) : (
        <label>
          <span>{label}</span>
          {options ? (
            <select
              {...marks}
              aria-label={label}
              value={value || usual}
              onChange={(event) => props.onChange(event.currentTarget.value)}
            >
              {!options.includes(usual) && <option value={usual}>{usual || "not set"}</option>}
              {options.map((option) => (
                <option key={option} value={option}>
                  {WORDS.get(option) ?? option}
                </option>
              ))}
            </select>
          ) : (
            <input
              {...marks}
              value={value}
              placeholder={usual}
              onInput={(event) => props.onChange(event.currentTarget.value.trimStart())}
            />
          )}
        </label>
      )}
      {fault && (
        <span id={faultId} class="bad small fault" role="alert">
          {fault}
        </span>
      )}
      {!choice.several && typeof min === "number" && typeof max === "number" && (
        <Slider {...props} least={min} most={max} now={Number(value || usual)} />
      )}
      {!!choice.about && <span class="soft small">{String(choice.about)}</span>}
    </div>
  );
}

/** The default goes first, since a batch sets the other values against its first. */
function Ticks(props: Props & { options: string[]; marks: object }) {
  const usual = written(props.choice.default);
  const ticked = props.value ? split(props.value) : [usual];
  function tick(option: string, on: boolean) {
    const next = props.options.filter((each) => (each === option ? on : ticked.includes(each)));
    props.onChange(joined(next.sort((a, b) => Number(b === usual) - Number(a === usual))));
  }
  return (
    <div class="ticks" role="group" aria-label={props.choice.label}>
      <span>{props.choice.label}</span>
      <div class="row wrap">
        {props.options.map((option) => (
          <label key={option} class="row">
            <input
              {...props.marks}
              type="checkbox"
              checked={ticked.includes(option)}
              onChange={(event) => tick(option, event.currentTarget.checked)}
            />
            {WORDS.get(option) ?? option}
          </label>
        ))}
      </div>
    </div>
  );
}

/** A range over several orders of magnitude is logarithmic. */
function Slider(props: Props & { least: number; most: number; now: number }) {
  const { least, most } = props;
  const wide = least > 0 && most / least > 50;
  const whole =
    most - least >= 10 && [least, most, props.choice.default ?? 0].every(Number.isInteger);
  const place = (value: number) =>
    wide ? Math.log(value / least) / Math.log(most / least) : (value - least) / (most - least);
  function slide(share: number) {
    const exact = wide ? least * (most / least) ** share : least + (most - least) * share;
    const round = Number(exact.toPrecision(wide ? 2 : 3));
    props.onChange(String(Math.min(most, Math.max(least, whole ? Math.round(round) : round))));
  }
  return (
    <input
      type="range"
      aria-label={`Slide ${props.choice.label}`}
      aria-valuetext={String(props.now)}
      max={1}
      step={whole && !wide ? Math.max(0.01, 1 / (most - least)) : 0.02}
      value={place(props.now) || 0}
      onInput={(event) => slide(event.currentTarget.valueAsNumber)}
    />
  );
}
