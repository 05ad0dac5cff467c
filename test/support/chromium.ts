import { chromium } from "playwright-core";
import which from "which";

/** The machine's own Chromium. `.ci/services` installs it. */
export function launchChromium() {
  return chromium.launch({
    executablePath: which.sync("chromium"),
    args: ["--disable-gpu", "--disable-quic"],
  });
}
