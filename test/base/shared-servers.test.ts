import { expect, test } from "vitest";
import { isSharedServer } from "../../src/base/shared-servers.js";

test.each([
  [["tmux", "new", "-d"], true],
  [["tmux: server"], true],
  [["SCREEN", "-dm"], true],
  [["ssh: /home/me/.ssh/control [mux]"], true],
  [["/usr/bin/java", "-cp", "a.jar", "org.gradle.launcher.daemon.bootstrap.GradleDaemon", "8.5"], true],
  [["/opt/google/chrome/chrome"], true],
  [["/opt/google/chrome/chrome", "--headless=new"], false],
  [["node", "ssh"], false],
  [["./code-generator"], false],
  [[], false],
])("whether %j may serve the user too is %s", (argv, expected) => {
  expect(isSharedServer(argv)).toBe(expected);
});
