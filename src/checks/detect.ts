import type { ProjectFiles } from "../base/project-files.js";
import type { Check } from "./check.js";
import { detectCargo, detectDotnet, detectGo, detectGradle, detectMaven } from "./detect-compiled.js";
import { detectNode } from "./detect-node.js";
import { detectPython } from "./detect-python.js";

const detectors = [detectNode, detectGo, detectCargo, detectPython, detectDotnet, detectGradle, detectMaven];

const roles = [
  { role: "build", kind: "build" },
  // Many projects keep a tsconfig.json for the editor alone and have never passed `tsc`. As a lint it gates only
  // where the target passes it.
  { role: "typecheck", kind: "lint" },
  { role: "lint", kind: "lint" },
  { role: "test", kind: "test" },
] as const;

/** The checks that a project's root files imply: builds, then lints, then tests. */
export async function detectChecks(files: ProjectFiles, hasSetup = true): Promise<Check[]> {
  const findings = (await Promise.all(detectors.map((detect) => detect(files, hasSetup))))
    .filter((finding) => finding !== undefined)
    .filter((finding) => roles.some(({ role }) => finding.checks[role]));
  return roles.flatMap(({ role, kind }) =>
    findings.flatMap(({ ecosystem, checks }) => {
      const check = checks[role];
      return check
        ? [{ name: findings.length > 1 ? `${role}-${ecosystem}` : role, kind, detected: true, ...check }]
        : [];
    }),
  );
}
