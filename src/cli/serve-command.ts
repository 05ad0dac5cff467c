import type { Command } from "commander";
import { UserError } from "../base/errors.js";
import { define } from "./define.js";
import type { Invocation } from "./invoke.js";

const defaultPort = 4747;

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UserError("usage", "The port must be a number from 0 to 65535.", ["With --port 0, Ambit picks one."]);
}

export function addServeCommand(program: Command, invocation: Invocation): void {
  define(program, invocation, {
    usage: "serve",
    summary: "Serve the board, the checkpoints and the conflict editor, on this machine only",
    details: "It prints its address, and then the link that signs a browser in. The token is AMBIT_TOKEN, or random.",
    examples: ["ambit serve", "ambit serve --port 0"],
  })
    .option("--port <number>", "0 picks a free one", parsePort, defaultPort)
    .action(async ({ port }) => (await import("./serve.js")).runServer(invocation, port));
}
