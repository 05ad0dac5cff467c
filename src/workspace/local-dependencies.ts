// Dependencies that a manifest gives as a path.

import { posix } from "node:path";
import { type Git, splitNul } from "../git/git.js";
import { readBlob } from "../git/objects.js";

export interface LocalDependency {
  /** As the manifest spells it. */
  spelling: string;
  /** From the repository's root, unless it is absolute. */
  path: string;
}

/** A path that begins with a dot, at the root or at the home folder. */
const rooted = String.raw`(?:\.{1,2}|~)?/[^\s"']*|\.\.(?=[\s"']|$)`;
const nodePrefix = String.raw`(?:[^\s"'@]*@)?(?:git\+)?(?:file|link|portal):(?://)?`;
const pathKey = /(?<![\w-])(?:path|url|file)\s*=\s*["'](?:file:(?:\/\/)?)?(?![a-z+]+:)(?<path>[^"']+)/g;
const fileUrl = /(?:\bfile:(?:\/\/)?(?:\/?\$\{(?:PROJECT_ROOT|PWD)\}\/)?|\{root:uri\}\/)(?<path>[^\s"'#;]+)/g;
const pipFlag = "(?:-[efrc]|--editable|--find-links|--requirement|--constraint)[ =]*";

/** For each kind of manifest, its file names and how it spells a path. */
const spellings: [names: string[], patterns: RegExp[]][] = [
  [["package.json"], [new RegExp(`^(?:${nodePrefix}(?=.)|(?:workspace:)?(?=${rooted}))(?<path>[^#]+)`, "g")]],
  [["pnpm-workspace.yaml"], [/(?:(?<=^\s*-\s*["']?)(?=\.\.)|\b(?:file|link):)(?<path>[^\s"']+)/gm]],
  [
    ["pyproject.toml", "Pipfile", "setup.py", "setup.cfg"],
    [pathKey, fileUrl],
  ],
  [
    ["*requirements*.txt", "*requirements*.in", "requirements/*.txt"],
    [fileUrl, new RegExp(String.raw`^[ \t]*(?:${pipFlag})?(?=${rooted}|[\w-]+/)(?<path>[^\s[;]+)`, "gm")],
  ],
  [["Cargo.toml", ".cargo/config.toml"], [pathKey]],
  [["go.mod", "go.work"], [/(?:=>|^[ \t]*(?:use\b)?)[ \t]*"?(?<path>\.\.?(?:\/[^\s"]*|$))/gm]],
  [["Gemfile"], [/(?:\bpath:?|:path\s*=>)\s*["'](?<path>[^"']+)/g]],
  [["composer.json"], [/"url"\s*:\s*"(?<path>\.[^"]*)/g]],
  [["pubspec.yaml"], [/\bpath:\s*["']?(?<path>\.[^\s"']*)/g]],
  [["settings.gradle", "settings.gradle.kts"], [/\b(?:includeBuild|[fF]ile)\b[^"'\n]*["'](?<path>\.\.[^"']*)/g]],
  [["pom.xml"], [/<(?:module|relativePath|systemPath)>(?:\$\{[\w.]*basedir\}\/)?(?<path>\.\.[^<]*)/g]],
  [["*.csproj", "*.fsproj"], [/\bProjectReference\s+Include="(?<path>[^"]+)/g]],
];

function isNamed(file: string, name: string): boolean {
  return new RegExp(`(^|/)${name.replaceAll(".", "\\.").replaceAll("*", "[^/]*")}$`).test(file);
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** Other fields, such as `main` and `exports`, hold paths that are not dependencies. */
function nodeSpecifiers(text: string): string[] {
  try {
    const fields = Object.entries(JSON.parse(text)).filter(([key]) =>
      /dependencies$|^(overrides|resolutions|workspaces|pnpm)$/i.test(key),
    );
    return stringsIn(fields.map(([, value]) => value));
  } catch {
    return [];
  }
}

/** `file` is the manifest's path in the repository. */
export function localDependencies(file: string, text: string): LocalDependency[] {
  const [, patterns = []] = spellings.find(([names]) => names.some((name) => isNamed(file, name))) ?? [];
  const texts = isNamed(file, "package.json") ? nodeSpecifiers(text) : [text.replace(/^\s*(#|\/\/).*$/gm, "")];
  // Cargo and pip read these from the folder above.
  const folder = posix.dirname(file).replace(/(^|\/)(\.cargo|requirements)$/, "") || ".";
  return texts
    .flatMap((each) => patterns.flatMap((pattern) => [...each.matchAll(pattern)]))
    .map((match) => {
      const path = (match.groups?.path ?? "").replaceAll("\\", "/");
      const from = /^\s*(-[rc]|--requirement|--constraint)/.test(match[0]) ? posix.dirname(file) : folder;
      return {
        spelling: match[0].replace(/["']/g, "").trim(),
        path: /^[/~]/.test(path) ? path : posix.join(from, path),
      };
    });
}

/** A manifest's dependencies that a worktree in another folder cannot count on. */
export function outsideIn(file: string, text: string): string[] {
  // A Node lockfile turns an absolute path into a relative one. For other tools it means the same everywhere.
  const outside = isNamed(file, "package.json") ? /^(\.\.(\/|$)|[/~])/ : /^\.\.(\/|$)/;
  const found = localDependencies(file, text).filter(({ path }) => outside.test(path));
  return [...new Set(found.map(({ spelling }) => `${spelling} in ${file}`))];
}

/** A commit's dependencies whose path is outside the repository, from its manifests at any depth. */
export async function dependenciesOutside(git: Git, commit: string): Promise<string[]> {
  const manifests = spellings.flatMap(([names]) => names.map((name) => `:(top,glob)**/${name}`));
  const search = ["grep", "-lzE", "--full-name", "-e", String.raw`\.\.|[":]~?/`, commit, "--", ...manifests];
  const { stdout } = await git.run(search, { exits: [0, 1, 128] });
  const found: string[] = [];
  for (const name of splitNul(stdout)) {
    const text = new TextDecoder().decode(await readBlob(git, name));
    found.push(...outsideIn(name.slice(commit.length + 1), text));
  }
  return found;
}
