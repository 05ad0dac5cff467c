import { redact } from "../../base/redact.js";
import type { Context } from "../../context/context.js";
import type { Output } from "../../context/output.js";
import { sharedEnvironment } from "../../workspace/environment.js";
import { adapters } from "../adapters.js";
import type { Launch } from "../command.js";
import type { Login } from "./installation.js";
import { installations } from "./installations.js";

/** The name of the built-in agent that is started. An entry in `ambit.toml` may have such a name, and is none. */
export function builtInName({ adapter }: Launch): string | undefined {
  return adapter && adapters.get(adapter.name) === adapter ? adapter.name : undefined;
}

export function loginOf({ repo }: Context<"repo">, launch: Launch, project: string): Login | undefined {
  return installations
    .get(builtInName(launch) ?? "")
    ?.login({ env: sharedEnvironment(repo), project, args: launch.argv.slice(1) });
}

export function describeLogin(name: string, { kind, text, toUseSubscription }: Login): string {
  if (kind === "none") return `No login of ${name} was found.`;
  return redact(`${name} uses ${text}${toUseSubscription ? `, and not your subscription. ${toUseSubscription}` : "."}`);
}

const told = new WeakMap<Output, Set<string>>();

/** Says once for each command which login a built-in agent bills. One that may be a surprise stays in the result. */
export function tellLogin(ctx: Context<"repo" | "output">, launch: Launch, project: string): void {
  const login = loginOf(ctx, launch, project);
  if (!login || login.kind === "none") return;
  const text = describeLogin(launch.adapter?.name ?? "", login);
  const earlier = told.get(ctx.output) ?? new Set();
  if (earlier.has(text)) return;
  told.set(ctx.output, earlier.add(text));
  ctx.output.progress({ kind: "info", text });
  if (login.toUseSubscription) ctx.output.note(text);
}
