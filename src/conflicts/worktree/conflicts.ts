import type { Merge, Stage } from "../../git/merge-tree.js";
import { gitlinkMode, symlinkMode } from "../../git/objects.js";
import type { Conflict, ConflictKind } from "../../model/outcome.js";

function kindOf(types: string[], stages: Stage[]): ConflictKind {
  const hasType = (pattern: RegExp) => types.some((type) => pattern.test(type));
  const has = (mode: string) => stages.some((stage) => stage.mode === mode);
  if (hasType(/submodule/) || has(gitlinkMode)) return "submodule";
  if (hasType(/directory|dir rename/)) return "directory";
  if (hasType(/rename/)) return "rename";
  if (hasType(/modify\/delete/)) return "modify/delete";
  if (has(symlinkMode)) return "symlink";
  if (hasType(/binary/)) return "binary";
  if (new Set(stages.filter(({ stage }) => stage > 1).map(({ id }) => id)).size === 1) return "mode";
  return stages.some(({ stage }) => stage === 1) ? "text" : "add/add";
}

/** Groups git's messages into conflicts. One conflict may have several messages, and one message several paths. */
export function conflictsOf(merge: Merge): (Conflict & { paths: string[] })[] {
  let groups: { types: string[]; paths: string[] }[] = [];
  for (const { type, paths } of [...merge.messages, ...merge.stages.map(({ path }) => ({ type: "", paths: [path] }))]) {
    const related = groups.filter((group) => group.paths.some((path) => paths.includes(path)));
    const joined = {
      types: [...related.flatMap((group) => group.types), type],
      paths: [...new Set([...related.flatMap((group) => group.paths), ...paths])],
    };
    groups = [...groups.filter((group) => !related.includes(group)), joined];
  }
  return groups
    .map(({ types, paths }) => {
      const stages = merge.stages.filter(({ path }) => paths.includes(path));
      return { path: paths.find((path) => !isSetAside(path, paths)) as string, kind: kindOf(types, stages), paths };
    })
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** When two entries need the same name, git moves one of them to `name~side`. */
export function isSetAside(path: string, paths: string[]): boolean {
  return paths.some((other) => path.startsWith(`${other}~`));
}
