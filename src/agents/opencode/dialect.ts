import type { Dialect } from "../dialect.js";
import { replacement, wholeFile } from "../hooks/edits.js";
import { patchIn } from "../hooks/patch.js";
import { standardEvents } from "../hooks/standard.js";

/** The other end of this protocol is Ambit's own plugin, in `plugin.ts`. */
export const opencodeDialect: Dialect<"opencode"> = {
  name: "opencode",
  events: standardEvents,
  editTools: {
    write: wholeFile("filePath"),
    edit: replacement("filePath", "oldString", "newString", "replaceAll"),
    apply_patch: patchIn("patchText"),
  },
  shellTool: "bash",
  shellFolder: "workdir",
  mcpPrefix: "ambit_",
  reply: ({ deny, context, keepGoing }) => ({ deny, context, keepGoing }),
};
