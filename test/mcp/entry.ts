import { openAmbit } from "../../src/api/ambit.js";
import { serveMcp } from "../../src/mcp/server.js";

await serveMcp(() => openAmbit());
