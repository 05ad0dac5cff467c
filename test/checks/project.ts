import type { ProjectFiles } from "../../src/base/project-files.js";

/** A project in memory. Objects become JSON. */
export function project(files: Record<string, string | object>): ProjectFiles {
  return {
    names: [...new Set(Object.keys(files).map((path) => path.split("/")[0] ?? path))],
    text: async (name) => (typeof files[name] === "object" ? JSON.stringify(files[name]) : files[name]),
  };
}
