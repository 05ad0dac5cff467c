import which from "which";
import { type Launch, launchOf } from "../../../agents/command.js";
import { knownAgents } from "../../../agents/dialects.js";
import type { Installation, Login } from "../../../agents/installed/installation.js";
import { installations } from "../../../agents/installed/installations.js";
import { builtInName, describeLogin, loginOf } from "../../../agents/installed/login.js";
import { tryHook, withTrial } from "../../../agents/installed/trial.js";
import { ambitCommand } from "../../../agents/run.js";
import { attempt } from "../../../base/attempt.js";
import { UserError } from "../../../base/errors.js";
import type { Context } from "../../../context/context.js";
import type { Finding } from "../../../model/outcome.js";
import { sharedEnvironment } from "../../../workspace/environment.js";
import { type Probe, runProbe, warning } from "./probe.js";

type AgentContext = Context<"repo" | "settings" | "caller" | "signal">;

/** Only looks for the agent CLIs on the PATH, because starting one may update it or ask for a login. */
async function agentClis(): Promise<string> {
  return knownAgents.map((name) => `${name}: ${which.sync(name, { nothrow: true }) ?? "not installed"}`).join("\n");
}

/** An agent that the project does not name is only a warning when it does not work. */
async function findingsFor(ctx: AgentContext, name: string, launch: Launch, deep: boolean): Promise<Finding[]> {
  const { checkout } = ctx.repo;
  const installation = installations.get(name) as Installation;
  const login = loginOf(ctx, launch, checkout) as Login;
  const isUsed = ctx.settings.config.agent === name;
  const [loginName, guardName] = [`${name} login`, `${name} guard`];
  const remedy = (login.kind === "none" && login.text) || installation.howToLogIn;
  const found = (detail: string): Finding[] => [
    { name: loginName, status: login.toUseSubscription ? "warning" : "ok", detail },
  ];
  if (!deep) {
    if (login.kind !== "none") return found(describeLogin(name, login));
    const detail = `${describeLogin(name, login)}\n${remedy}`;
    return isUsed ? [warning(loginName, detail)] : found(detail);
  }

  const place = {
    name,
    program: launch.argv[0] as string,
    checkout,
    env: sharedEnvironment(ctx.repo),
    signal: ctx.signal,
  };
  const findings = await withTrial(place, async (trial) => {
    const tryLogin = async () => {
      const isLoggedIn = (await installation.isLoggedIn?.(trial, login)) ?? login.kind !== "none";
      if (!isLoggedIn) throw new UserError("no-agent", `${name} is not logged in.`, [remedy]);
      return found(
        login.kind === "none" ? `${name} is logged in, in a way that Ambit does not know.` : describeLogin(name, login),
      );
    };
    const first = await runProbe(loginName, tryLogin);
    if (first.some(({ status }) => status === "problem")) return first;
    const tryGuard = async () => {
      await installation.tryGuard(trial);
      await tryHook(name, trial, ambitCommand);
      return `${name} takes the write guard, and that denies an edit outside a claim.`;
    };
    return [...first, ...(await runProbe(guardName, tryGuard))];
  });
  return findings.map((it) => (it.status === "problem" && !isUsed ? { ...it, status: "warning" } : it));
}

export function builtInAgentProbes(ctx: AgentContext, deep: boolean): [string, Probe][] {
  const ofEach = async () => {
    const findings: Finding[] = [];
    // One at a time, because the CLIs are heavy and each has a time limit.
    for (const name of knownAgents) {
      const launch = attempt(() => launchOf(ctx, { name, argv: [] }));
      if (launch && builtInName(launch)) findings.push(...(await findingsFor(ctx, name, launch, deep)));
    }
    return findings;
  };
  return [
    ["agent CLIs", agentClis],
    ["agent CLIs", ofEach],
  ];
}
