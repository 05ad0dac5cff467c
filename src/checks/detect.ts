import type { ProjectFiles } from "../base/project-files.js";
import type { Check, DetectedChecks } from "./check.js";
import { detectCargo, detectDotnet, detectGo, detectGradle, detectMaven } from "./detect-compiled.js";
import { detectNative } from "./detect-native.js";
import { detectNode } from "./detect-node.js";
import { detectBundler, detectComposer } from "./detect-php-and-ruby.js";
import { detectPython } from "./detect-python.js";

type Detector = (files: ProjectFiles, hasSetup: boolean) => Promise<DetectedChecks | undefined>;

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
  const found = async (list: Detector[]) =>
    (await Promise.all(list.map((detect) => detect(files, hasSetup))))
      .filter((detection) => detection !== undefined)
      .filter((detection) => roles.some(({ role }) => detection.checks[role]));
  const firm = await found(detectors);
  // Beside another ecosystem's manifest, a Makefile or a CMakeLists.txt is usually a part of that ecosystem's build.
  const scripted = await found([detectComposer, detectBundler]);
  const tentative = firm.length + scripted.length > 0 ? scripted : await found([detectNative]);
  return roles.flatMap(({ role, kind }) =>
    [...firm, ...tentative].flatMap((detection) => {
      const check = detection.checks[role];
      const isTentative = tentative.includes(detection);
      // A tentative check never changes the name of another.
      const isAlone = firm.length + (isTentative ? tentative.length : 0) === 1;
      const name = isAlone ? role : `${role}-${detection.ecosystem}`;
      return check ? [{ name, kind, detected: true, ...(isTentative && { isTentative }), ...check }] : [];
    }),
  );
}
