// The panel around the fields of a study's or a random home's form.
import type { ComponentChildren } from "preact";
import type { useChoices } from "../scenario/useChoices";

export function FormPanel(props: {
  form: ReturnType<typeof useChoices>;
  title: string;
  about: string;
  children: ComponentChildren;
}) {
  return (
    <section class="panel stack" aria-label={props.title} ref={props.form.element}>
      <div class="row form-title">
        <h2 class="grow">{props.title}</h2>
        {props.form.reset}
      </div>
      <p class="soft">{props.about}</p>
      {props.children}
    </section>
  );
}
