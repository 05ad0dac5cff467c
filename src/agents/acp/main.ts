// The entry point of dist/acp.cjs, which is the only script that has the protocol's SDK. `job.ts` has its interface.

import { json } from "node:stream/consumers";
import { AgentProcess } from "./agent-process.js";
import { Client } from "./client.js";
import type { Emit, Job } from "./job.js";

async function main(): Promise<void> {
  const job = (await json(process.stdin)) as Job;
  // If Ambit was killed, the agent works on until the next command ends it, as any other agent does.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const emit: Emit = (event) => void process.stdout.write(`${JSON.stringify(event)}\n`);
  const agent = new AgentProcess(job.argv);
  const client = new Client(job, agent, emit);
  let isStopped = false;
  process.on("SIGTERM", () => {
    if (!isStopped) void client.cancel();
    isStopped = true;
  });
  const end = await client.run();
  emit(end);
  await agent.end(isStopped || end.cause !== undefined);
  await client.finish();
  const code = end.cause ? (end.cause.kind === "exit" && end.cause.exit.code) || 1 : 0;
  process.stdout.write("", () => process.exit(code));
}

void main();
