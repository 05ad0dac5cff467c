import { UserError } from "../../../base/errors.js";
import type { Finding } from "../../../model/outcome.js";

/** Gives the detail of one good finding, or its own findings. A `UserError` that it throws is a problem. */
export type Probe = () => Promise<string | Finding[]>;

export async function runProbe(name: string, probe: Probe): Promise<Finding[]> {
  try {
    const found = await probe();
    return typeof found === "string" ? [{ name, status: "ok", detail: found }] : found;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return [{ name, status: "problem", detail: [error.message, ...error.hints].join("\n") }];
  }
}

export function warning(name: string, detail: string): Finding {
  return { name, status: "warning", detail };
}
