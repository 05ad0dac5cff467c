import { expect, test } from "vitest";
import { faultOfName, nameFrom } from "../../../src/model/task-parts/names.js";

test.each([
  ["Add invoice retries", "add-invoice-retries"],
  ["Please fix the user's login in Safari", "fix-users-login"],
  ["\n# Größe prüfen\n\nMore text", "größe-prüfen"],
  ["Исправить расчёт налога", "исправить-расчёт-налога"],
  ["請求書の再試行を追加してください、よろしく", "請求書の再試行を追加して"],
  ["कर सुधारें", "कर-सुधारें"],
  ["Fix https://example.com/acme/app/issues/12", "fix-12"],
  ["Rotate [redacted] now", "rotate-now"],
  ["to be", "to-be"],
  ["🎉 !!!", "task"],
  ["404", "task-404"],
  ["t", "task-t"],
  ["x".repeat(100), "x".repeat(24)],
])("%j is named %s", (intent, name) => {
  expect(nameFrom(intent)).toBe(name);
  expect(faultOfName(name)).toBeUndefined();
});

test.each(["t-4f7", "T-", "K-8d2", "4f7", "-x", "a b", "a/b", "a\u001b[0m", "x".repeat(41), ""])(
  "%j cannot be a name",
  (name) => expect(faultOfName(name)).toBeDefined(),
);
