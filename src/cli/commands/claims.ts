import type { Command } from "commander";
import { type Invocation, invoke } from "../invoke.js";
import { commandAdder } from "./define.js";
import { withScope } from "./options.js";

export function addClaimCommands(program: Command, invocation: Invocation): void {
  const add = commandAdder(program, invocation);

  withScope(
    add("widen [task]", "Add paths to a claim, before changing them", [
      `ambit widen -w src/tax.ts --why "The rate table lives there"`,
      `ambit widen -w src/tax.ts --why "The rate table lives there" --wait`,
    ]),
  )
    .requiredOption("--why <text>", "the reason, which the holders of other claims can see")
    .option("--wait", "if paths are taken, get them with the holder's work as soon as that is proposed")
    .action((task, flags) => invoke(invocation, (ambit, o) => ambit.widen({ task, ...flags }, o)));
  add("narrow <pattern...>", "Remove paths from a claim, and keep the rest", [
    "ambit narrow t-4f7 src/billing/tax.ts",
    "ambit narrow t-4f7 'src/**' '!src/billing/**'",
  ])
    .usage("[task] <pattern...>")
    .action(([first = "", ...rest]: string[]) => {
      const isTask = /^t-[0-9a-z]{1,6}$/i.test(first);
      return invoke(invocation, (ambit, o) =>
        ambit.narrow(isTask ? { task: first, patterns: rest } : { patterns: [first, ...rest] }, o),
      );
    });
  add("sync [task]", "Bring the target's and the parents' newer work into a workspace", ["ambit sync t-4f7"]).action(
    (task) => invoke(invocation, (ambit, o) => ambit.sync({ task }, o)),
  );
  add("retarget <task> <branch>", "Move a task's claim and work to another branch", [
    "ambit retarget t-4f7 release-2.1",
  ]).action((task, target) => invoke(invocation, (ambit, o) => ambit.retarget({ task, target }, o)));
  add("renew [task]", "Extend a lease, or get a lapsed claim back", ["ambit renew t-4f7"]).action((task) =>
    invoke(invocation, (ambit, o) => ambit.renew({ task }, o)),
  );
}
