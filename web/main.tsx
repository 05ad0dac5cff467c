import { render } from "preact";
import { App } from "./app.js";
import { keepFocus, listenForShortcuts } from "./keyboard.js";
import { routeLinks } from "./router.js";
import { restoreTheme } from "./theme.js";
import "./styles/index.css";

restoreTheme();
routeLinks();
keepFocus();
listenForShortcuts();
render(<App />, document.body);
