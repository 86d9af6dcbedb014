// Starts the studio.
import { render } from "preact";
import "./style.css";
import { App } from "./shell/App";
import { ignoreRepeatedPresses } from "./shell/repeatedPresses";

ignoreRepeatedPresses();
render(<App />, document.body);
