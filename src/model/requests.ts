// The types of requests. Importing this file loads no schema.

export type * from "./schemas/requests.js";
