import { render } from "preact";
import { App } from "./app.js";
import { routeLinks } from "./router.js";
import { restoreTheme } from "./theme.js";
import "./styles/index.css";

restoreTheme();
routeLinks();
render(<App />, document.body);
