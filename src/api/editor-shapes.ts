import * as z from "zod/mini";
import type * as Model from "../model/editor.js";
import { answer, check, merged } from "./outcome-shapes.js";
import { maybeText, shape, text, texts, yesNo } from "./shapes.js";

const side = shape<Model.Side>("Side")({ name: text, commit: text });

const file = shape<Model.ConflictFile>("ConflictFile")({
  path: text,
  content: text,
  blocks: z.array(shape<Model.Block>("Block")({ current: text, ancestor: text, incoming: text })),
  ownMarkers: texts,
  detail: maybeText,
  intents: z.object({ current: texts, incoming: texts }),
});

const committer = shape<Model.Committer>("Committer")({
  name: text,
  email: text,
  signing: z.optional(z.object({ format: text, key: maybeText })),
});

const merging = shape<Model.Merging>("Merging")({
  head: side,
  base: side,
  files: z.array(file),
  lockfiles: z.array(shape<Model.Lockfile>("Lockfile")({ path: text, command: text })),
  merged,
  committer: z.optional(committer),
});

export const conflicts = shape<Model.Conflicts>("Conflicts")({
  ...answer,
  state: z.enum(["editable", "unsupported", "none"]),
  title: text,
  merging: z.optional(merging),
  obstacles: z.array(shape<Model.Obstacle>("Obstacle")({ path: maybeText, why: text })),
  commands: texts,
  draftKey: text,
});

export const checked = shape<Model.Checked>("Checked")({ ...answer, passed: yesNo, checks: z.array(check) });
