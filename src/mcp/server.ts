import {
  type CallToolResult,
  McpServer,
  type ServerContext,
  type StandardSchemaWithJSON,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { toJSONSchema } from "zod/mini";
import manifest from "../../package.json" with { type: "json" };
import { failureFrom } from "../api/exit-codes.js";
import type { Ambit } from "../api/interface.js";
import { withHeartbeat } from "../base/timing.js";
import { type Tool, tools } from "./tools.js";

/** Some clients give up on a call that is silent for a minute, as a wait or a test suite can be. */
const progressEveryMs = 10_000;

/** Shows the schema and lets everything through, so that a bad request too is answered with an outcome. */
function advertised({ schema }: Tool): StandardSchemaWithJSON {
  // The pattern only forbids NUL, in a syntax that not every model's API accepts.
  const json = () =>
    toJSONSchema(schema(), { io: "input", override: ({ jsonSchema }) => void delete jsonSchema.pattern });
  const jsonSchema = { input: json, output: json };
  return { "~standard": { version: 1, vendor: "ambit", validate: (value) => ({ value }), jsonSchema } };
}

async function perform(open: () => Promise<Ambit>, tool: Tool, request: unknown, { mcpReq }: ServerContext) {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  let message = "Working";
  const report = async () => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    await mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
  const ambit = await open();
  return withHeartbeat(progressEveryMs, report, () =>
    tool.call(ambit, request as never, {
      signal: mcpReq.signal,
      onProgress({ kind, text }) {
        if (kind === "output") return;
        message = text;
        void report();
      },
    }),
  ).finally(() => ambit.close());
}

/**
 * Serves until the client closes stdin and the calls under way have wound up.
 * Each call opens and closes an `Ambit` of its own, so a repository that cannot be opened is an error that the model sees.
 */
export async function serveMcp(open: () => Promise<Ambit>): Promise<void> {
  const running = new Set<Promise<unknown>>();
  const answer = async (tool: Tool, request: unknown, context: ServerContext): Promise<CallToolResult> => {
    const call = perform(open, tool, request, context).catch(failureFrom);
    running.add(call);
    const { message, ...rest } = await call;
    running.delete(call);
    return {
      content: [{ type: "text", text: JSON.stringify({ message, ...rest }) }],
      isError: rest.outcome === "error",
    };
  };
  const connection = serveStdio(() => {
    const server = new McpServer({ name: "ambit", version: manifest.version });
    for (const [name, tool] of Object.entries(tools)) {
      const { description, readOnly: readOnlyHint = false } = tool;
      server.registerTool(
        name,
        { description, inputSchema: advertised(tool), annotations: { readOnlyHint } },
        (request, context) => answer(tool, request, context),
      );
    }
    return server;
  });
  // A client may send SIGTERM instead of closing stdin, and a check that is under way must still be ended.
  await new Promise((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve);
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
  });
  await connection.close();
  await Promise.all(running);
}
