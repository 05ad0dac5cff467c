import { type Identity, openDirectly } from "./ambit.js";
import type { Guarded } from "./guarded.js";

/** Opens the repository, or for an agent that cannot, reaches the process that has it open. */
export async function connect({
  cwd = process.cwd(),
  ...identity
}: Identity & { cwd?: string } = {}): Promise<Guarded> {
  const { AMBIT_SOCKET } = process.env;
  return AMBIT_SOCKET ? (await import("./bridge.js")).bridgedAmbit(AMBIT_SOCKET, cwd) : openDirectly(cwd, identity);
}
