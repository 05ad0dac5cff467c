import { afterAll, afterEach, beforeAll, describe, expect } from "vitest";
import { startGitea } from "./gitea.js";
import { startGithub } from "./github.js";

/** Runs the same cases against a real Gitea, and against the stand-in for GitHub. */
export function onEachForge(cases: (forge) => void) {
  describe.each([
    ["gitea", startGitea],
    ["github", startGithub],
  ])("%s", (kind, start) => {
    const forge = { kind };
    beforeAll(async () => void Object.assign(forge, await start()));
    afterEach(() => expect([...new Set(forge.faults?.splice(0))]).toEqual([]));
    afterAll(() => forge.stop?.());
    cases(forge);
  });
}
