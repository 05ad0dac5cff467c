import { expect, test } from "vitest";
import { scratchRepo } from "../support/repo.js";

test("in an unlocked git-crypt repository, agents and checks read the secrets, and an edit lands encrypted", async () => {
  const repo = scratchRepo({ "ambit.toml": '[checks]\ntest = "grep -q hush secret"\n' });
  repo.sh("git-crypt init");
  repo.commit({ ".gitattributes": "secret filter=git-crypt\n", secret: "hush\n" });
  const script = "grep -qx hush secret; echo more >> secret; git stash -q; git stash pop -q";
  expect(await repo.run("Edit", ["-w", "secret"], script).done).toMatchObject({ outcome: "landed" });
  expect(repo.read("secret")).toBe("hush\nmore\n");
  expect(repo.git("cat-file", "blob", "main:secret")).toMatch(/^\0GITCRYPT/);
});
