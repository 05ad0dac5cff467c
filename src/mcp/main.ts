import { connect } from "../api/connect.js";
import { serveMcp } from "./server.js";

/** `ambit mcp`. The caller is always an agent. A request that names no task applies to the task that it claimed last. */
export function startMcp(): Promise<void> {
  const claimed: string[] = [];
  return serveMcp(async () => {
    const ambit = await connect({ asAgent: true, claimed });
    const claim: typeof ambit.claim = async (request, options) => {
      const result = await ambit.claim(request, options);
      if (result.outcome === "granted" && result.task) claimed.push(result.task.id);
      return result;
    };
    return Object.create(ambit, { claim: { value: claim } });
  });
}
