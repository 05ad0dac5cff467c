import type { ErrorCode, Failure, Input, Reply, Route } from "../src/api/page-types.js";

export class ApiError extends Error {
  /** `offline` is the page's own code, for a request that got no reply. */
  readonly code: ErrorCode | "offline";
  readonly hints: string[];

  constructor({ code, message, hints }: Failure["error"]) {
    super(message);
    this.code = code as ApiError["code"];
    this.hints = hints;
  }
}

export function asApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  return new ApiError({
    code: "offline",
    message: "The server is not responding.",
    hints: ["Is `ambit serve` running?"],
  });
}

export async function call<Key extends Route>(route: Key, input: Input<Key>): Promise<Reply<Key>> {
  const [method, template = ""] = route.split(" ");
  const rest = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const path = template.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = String(rest.get(name));
    rest.delete(name);
    return encodeURIComponent(value);
  });
  const query = new URLSearchParams(method === "GET" ? [...rest].map(([name, value]) => [name, String(value)]) : []);
  const body = { headers: { "Content-Type": "application/json" }, body: JSON.stringify(Object.fromEntries(rest)) };
  const response = await fetch(query.size > 0 ? `${path}?${query}` : path, { method, ...(method === "POST" && body) });
  const reply = await response.json();
  if (!response.ok) throw new ApiError((reply as Failure).error);
  return reply;
}
