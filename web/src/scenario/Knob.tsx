// A field for one parameter or option of a run or a study.
import type { Mapping } from "../editable";
import { entries, isMapping } from "../yaml/data";
import type { Draft } from "./draft";

export function knobsOf(draft: Draft): [string, Mapping][] {
  return entries(draft.data.value?.parameters).map(([name, given]) => [
    `${name}`,
    isMapping(given) ? given : { default: given },
  ]);
}

export function Knob(props: {
  label: string;
  about: Mapping;
  value: string;
  onChange(to: string): void;
}) {
  const { about, value, label } = props;
  const usual = Array.isArray(about.default)
    ? `[${about.default.join(", ")}]`
    : String(about.default ?? "");
  const options = typeof about.default === "boolean" ? [true, false] : about.choices;
  return (
    <div class="choice">
      <label>
        <span>{label}</span>
        {Array.isArray(options) ? (
          <select value={value || usual} onChange={(e) => props.onChange(e.currentTarget.value)}>
            {options.map((option) => (
              <option key={String(option)} value={String(option)}>
                {option === true ? "yes" : option === false ? "no" : String(option)}
              </option>
            ))}
          </select>
        ) : (
          <input
            value={value}
            placeholder={usual}
            onInput={(e) => props.onChange(e.currentTarget.value.trimStart())}
          />
        )}
      </label>
      {typeof about.min === "number" && typeof about.max === "number" && (
        <Slider {...props} least={about.min} most={about.max} now={Number(value || usual)} />
      )}
      {about.about && <span class="soft small">{String(about.about)}</span>}
    </div>
  );
}

/** A range over several orders of magnitude is logarithmic. */
function Slider(props: {
  label: string;
  about: Mapping;
  least: number;
  most: number;
  now: number;
  onChange(to: string): void;
}) {
  const { least, most } = props;
  const wide = least > 0 && most / least > 50;
  const whole =
    most - least >= 10 && [least, most, props.about.default ?? 0].every(Number.isInteger);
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
      aria-label={`Slide ${props.label}`}
      aria-valuetext={String(props.now)}
      max={1}
      step={whole && !wide ? Math.max(0.01, 1 / (most - least)) : 0.02}
      value={place(props.now) || 0}
      onInput={(event) => slide(event.currentTarget.valueAsNumber)}
    />
  );
}
