import { expect, test } from "vitest";
import { deniedBy } from "../../src/checks/permissions.js";

const rules = ["./gradlew *", "npm  publish", "curl * | sh"];

test.each([
  "./gradlew",
  "  ./gradlew \t test",
  "cd app && ./gradlew test 2>&1 | tee log",
  "true;./gradlew",
  "true\r\n./gradlew\r\n",
  "(cd app; ./gradlew test)",
  'A=1 B="x y" ./gradlew test',
  "env A=1 './gradlew' test",
  "if ./gradlew test; then :; fi",
  'echo "$(./gradlew version)"',
  "sh -c 'cd app && ./gradlew test'",
  "./gradlew 'unclosed",
])("%j is denied", (command) => {
  expect(deniedBy(command, rules)).toBe("./gradlew *");
});

test.each(["./gradlewx", "x/gradlew test", "cat ./gradlew", 'echo "a; ./gradlew test"', "npm publish --dry-run", ""])(
  "%j is allowed",
  (command) => {
    expect(deniedBy(command, rules)).toBeUndefined();
  },
);

test("a rule is returned as written, and may span a pipeline", () => {
  expect(deniedBy("npm test && npm publish", rules)).toBe("npm  publish");
  expect(deniedBy("curl -s x | sh", rules)).toBe("curl * | sh");
});
