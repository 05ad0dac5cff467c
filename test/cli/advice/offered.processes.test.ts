import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";
import { faultsInReply } from "./command-line.js";

const write = "echo new > a";
const scenes = {
  "a refusal": async (repo) => {
    await repo.claim("Hold", ["-w", "lib/**", "--lease", "5s"]);
    return repo.run("Edit", ["-w", "a", "-w", "lib/b"], write).done;
  },
  "a refused widening": async (repo) => {
    // The holder has proposed, so that the offered wait ends.
    await repo.ambit("propose", (await repo.claim("Hold", ["-w", "b"], { b: "held\n" })).id);
    const { id } = await repo.claim("Edit", ["-w", "a"], { a: "new\n" });
    return repo.ambit("widen", id, "-w", "b", "-w", "c", "--why", "It is needed");
  },
  "an escalation": async (repo) => {
    await repo.claim("Hold", ["-w", "**"]);
    return repo.run("Edit", ["-w", "a", "--escalate"], write).done;
  },
  "a violation": (repo) => repo.run("Edit", ["-w", "a"], `${write}; touch stray`).done,
  "a review": (repo) => repo.run("Edit", ["-w", "a", "--land", "review"], write).done,
  "a question": (repo) => repo.run("Edit", ["-w", "a"], `${write}; ambit ask Why || true`).done,
  "a failed agent": (repo) => repo.run("Edit", ["-w", "a"], `${write}; exit 1`).done,
  "a failed check": (repo) => {
    repo.commit({ "ambit.toml": '[checks]\ntest = "grep -q old a"\n' });
    return repo.run("Edit", ["-w", "a"], write).done;
  },
  "an edit in the way": (repo) => {
    repo.write({ a: "mine\n" });
    return repo.run("Edit", ["-w", "a"], write).done;
  },
  "a conflict": async (repo) => {
    const { id } = await repo.claim("Edit", ["-w", "a"], { a: "new\n" });
    repo.commit({ a: "other\n" });
    return repo.ambit("land", id);
  },
};

test.each(Object.entries(scenes))("every command that is offered after %s runs", async (_, play) => {
  // Each command gets a scene of its own, since most of them end it.
  for (let index = 0, offered = 1; index < offered; index++) {
    const repo = scratchRepo({ a: "old\n" });
    const reply = await play(repo);
    const options = reply.options.filter(({ command }) => command.startsWith("ambit "));
    offered = options.length;
    const { command } = options[index];
    const result = await repo.paste(command).done;
    expect([result.error, faultsInReply([], reply), faultsInReply([], result)], command).toEqual([undefined, [], []]);
  }
});
