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

/** Some clients time out after a minute without progress, and a wait or a test suite can take longer than that. */
const progressEveryMs = 10_000;

/** Publishes the schema but does not validate, so that the library answers a bad request with its usual error. */
function advertisedSchema({ schema }: Tool): StandardSchemaWithJSON {
  // The pattern only forbids NUL, in a syntax that not every model's API accepts.
  const json = () =>
    toJSONSchema(schema(), { io: "input", override: ({ jsonSchema }) => void delete jsonSchema.pattern });
  const jsonSchema = { input: json, output: json };
  return { "~standard": { version: 1, vendor: "ambit", validate: (value) => ({ value }), jsonSchema } };
}

async function callTool(open: () => Promise<Ambit>, tool: Tool, request: unknown, { mcpReq }: ServerContext) {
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
 * Serves until the client closes stdin and the running calls have finished.
 * Each call opens and closes an `Ambit` of its own, so a repository that cannot be opened is an error that the model sees.
 */
export async function serveMcp(open: () => Promise<Ambit>): Promise<void> {
  const running = new Set<Promise<unknown>>();
  const answer = async (tool: Tool, request: unknown, context: ServerContext): Promise<CallToolResult> => {
    const call = callTool(open, tool, request, context).catch(failureFrom);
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
        { description, inputSchema: advertisedSchema(tool), annotations: { readOnlyHint } },
        (request, context) => answer(tool, request, context),
      );
    }
    return server;
  });
  // A client may send SIGTERM instead of closing stdin, and a running check must be stopped then too.
  await new Promise((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve);
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
  });
  await connection.close();
  await Promise.all(running);
}
