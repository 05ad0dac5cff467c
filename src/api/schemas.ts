import * as z from "zod/mini";
import { UserError } from "../base/errors.js";

export { schemas } from "../model/schemas/requests.js";

export type Schema<Request> = () => z.core.$ZodType<Request>;

export function parseRequest<Request>(schema: Schema<Request>, request: unknown): Request {
  const result = z.safeParse(schema(), request);
  if (result.success) return result.data;
  const [{ path, message, code }] = result.error.issues as [z.core.$ZodIssue];
  const text = path.length > 0 ? `The ${String(path[0])} ${message}.` : `${message}.`;
  throw code === "too_big"
    ? new UserError("limit", text, ["Put long text in a file, and name the file."])
    : new UserError("usage", text, ["See the usage with --help."]);
}
