import type { ProjectFiles } from "../base/project-files.js";
import type { Check } from "./check.js";
import { detectCargo, detectDotnet, detectGo, detectGradle, detectMaven } from "./detect-compiled.js";
import { detectNode } from "./detect-node.js";
import { detectPython } from "./detect-python.js";

const detectors = [detectNode, detectGo, detectCargo, detectPython, detectDotnet, detectGradle, detectMaven];

const roles = [
  { role: "build", kind: "build" },
  // Many projects keep a tsconfig.json only for the editor and have never passed `tsc`. As a lint, it blocks a landing
  // only if it passes on the target.
  { role: "typecheck", kind: "lint" },
  { role: "lint", kind: "lint" },
  { role: "test", kind: "test" },
] as const;

/** The checks that a project's root files imply: builds, then lints, then tests. */
export async function detectChecks(files: ProjectFiles, hasSetup = true): Promise<Check[]> {
  const detections = (await Promise.all(detectors.map((detect) => detect(files, hasSetup))))
    .filter((detection) => detection !== undefined)
    .filter((detection) => roles.some(({ role }) => detection.checks[role]));
  return roles.flatMap(({ role, kind }) =>
    detections.flatMap(({ ecosystem, checks }) => {
      const check = checks[role];
      return check
        ? [{ name: detections.length > 1 ? `${role}-${ecosystem}` : role, kind, detected: true, ...check }]
        : [];
    }),
  );
}
