// The pages of the forms, under their headings, with what each is for.
import type { Path } from "../editable";

export interface Section {
  title: string;
  path: Path;
  about: string;
  /** What to do while a section of named entries has none. */
  empty?: string;
  /** Only these keys of the mapping at `path`. */
  only?: string[];
}

function section(title: string, dotted: string, about: string, empty?: string): Section {
  return { title, path: dotted ? dotted.split(".") : [], about, empty };
}

export const GENERAL = section("General", "", "What this scenario is, and when it takes place.");
export const FLEET_SENSORS = section(
  "Fleet sensors",
  "fleet.*.*.sensors",
  "Level 5: what each thing or place measures.",
  "A sensor belongs to a thing or a place. Add a group of things first.",
);

export const HEADINGS: Record<string, Section[]> = {
  Scenario: [
    GENERAL,
    section(
      "Parameters",
      "parameters",
      "Knobs that you turn for each run. Type $ and a parameter’s name in any field to use it.",
      "Add one here, or choose “Make a parameter” under the ⋯ beside any field.",
    ),
    section("Plan", "plan", "The building in metres. It is quicker to draw it on the canvas."),
  ],
  Occupants: [
    section(
      "People",
      "people",
      "Each follows a script, lives by a routine, or both.",
      "Add a person, then write what they do. Or pick a routine such as retiree, once the plan has furniture.",
    ),
    section(
      "Routines",
      "routines",
      "The activities from which a person’s days are drawn.",
      "People can use a built-in persona. Add a routine to change one, or to make your own.",
    ),
    section(
      "Crowds",
      "crowds",
      "Many people at once, who take room and queue.",
      "Add a crowd, then say how many they are and how they move.",
    ),
    section(
      "Portable things",
      "things",
      "Equipment that people take, carry about and put down.",
      "Add a thing, then have someone take it in their script.",
    ),
    { ...section("Shared script", "", "Macros and handlers for everyone."), only: ["script"] },
  ],
  Building: [
    section(
      "Sensors",
      "sensors",
      "What watches the building, and how it may go wrong.",
      "Pick a kind and add a sensor. Its readings are what a run records.",
    ),
    section(
      "Actuators",
      "actuators",
      "Heaters, coolers, fans and blinds. Lights and appliances need no entry.",
      "Add an actuator, then name it under “works” in a node’s model.",
    ),
    section("Climate", "climate", "Weather and indoor air. Fill in only what should differ."),
  ],
  Devices: [
    section(
      "Nodes",
      "nodes",
      "Boards, with the models that run on them.",
      "Add a node. Each model that you add to it is wired to the one before.",
    ),
    section("MQTT", "mqtt", "Topics and payloads, and messages to send at set times."),
  ],
  Network: [
    section(
      "Radios",
      "radios",
      "What carries readings and messages, and may lose them.",
      "Add a hub first, then the radios that sensors or people use to reach it.",
    ),
    section("Propagation", "propagation", "How radio signals weaken on their way."),
    section(
      "Drones",
      "drones",
      "They fly a route, and can carry a radio.",
      "Add a drone, then name it as a radio’s carrier.",
    ),
    section(
      "Alerts",
      "alerts",
      "Messages for people, raised by a reading or at a time.",
      "Add an alert, then give a crowd a reaction to it.",
    ),
    section(
      "Simulators",
      "simulators",
      "A fire, or a program of your own that runs in step.",
      "Add a fire to see how people and devices cope.",
    ),
  ],
  Fleet: [
    section(
      "Zones",
      "fleet.zones",
      "Level 1: countries or regions, which hold spaces.",
      "A fleet has one zone unless you add your own.",
    ),
    section(
      "Spaces",
      "fleet.spaces",
      "Level 2: cities or buildings, which hold subspaces.",
      "Add a space to put the fleet somewhere on the map.",
    ),
    section(
      "Subspaces",
      "fleet.subspaces",
      "Level 3: stations, stops or shelves, which hold things.",
      "Start a fleet here: add a group of places for things to move among.",
    ),
    section(
      "Things",
      "fleet.things",
      "Level 4: bicycles, buses or devices, which move among the subspaces.",
      "Add a group of things, then give it a sensor.",
    ),
    FLEET_SENSORS,
    {
      ...section("Words and streets", "fleet", "Words for names, and streets for trips to follow."),
      only: ["words", "streets"],
    },
  ],
  Outcome: [
    section("Ending", "until", "Fill in any of these to end a run before its duration is over."),
    section(
      "Expectations",
      "expect",
      "What must happen. A run that misses one fails.",
      "Add one to test your devices, such as “the light follows motion within 2s”.",
    ),
    section(
      "Metrics",
      "metrics",
      "The numbers by which a batch compares its runs.",
      "Add one: a query over a run’s tables that gives one number.",
    ),
    section(
      "Forecast",
      "forecast",
      "What a forecast is to foresee, and what is then done about it.",
    ),
  ],
};

export const SECTIONS = Object.values(HEADINGS).flat();
