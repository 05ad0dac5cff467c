// What a set-up reads besides manifests and lockfiles. Whatever is not known to read less may read any file.

import { posix } from "node:path";
import { invocationsOf } from "../../base/command-line.js";
import { localDependencies } from "../local-dependencies.js";

/** Patterns of the files that it reads, or "any". */
export type Sources = string[] | "any";

/** The tracked manifests, and a way to read them. */
export interface Manifests {
  paths: string[];
  text(path: string): string | undefined;
}

/** Programs that read only the files that their arguments name. */
const plainPrograms = new Set(
  `: [ ] } $ basename cat chmod cmp cp corepack dirname done echo exit export false fi for grep ln ls mkdir mv printf pwd
  rm set sleep test touch trap true umask unset virtualenv`.split(/\s+/),
);

/** Installers, which read manifests, and the tools of lifecycle scripts that read no source. */
const installers = [
  /^(npm (ci|i|install|clean-install)|(pnpm|bun|yarn) (i|install))( |$)/,
  /^yarn( -|$)/,
  /^(python[\d.]* -m (venv|virtualenv|ensurepip)|(python[\d.]* -m |uv )?pip[\d.]* (install|sync))( |$)/,
  /^(uv (sync|venv)|poetry (install|sync)|pdm (install|sync)|pipenv (install|sync)|go mod download|cargo fetch)( |$)/,
  /^(\.|source) \S*bin\/activate$/,
  /^(husky|lefthook|simple-git-hooks|patch-package|only-allow|is-ci|pinst|playwright install|git config)( |$)/,
];

const installScripts = ["preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"];

/** Signs that installing a Python project builds or copies something, where an editable install only links to it. */
const pythonBuilds =
  /cmdclass|ext[-_]modules|\b(subprocess|shutil|os\.system)\b|\.write(_text|_bytes)?\(|data[-_]files|script-files|maturin|scikit.build|mesonpy|backend-path|\.hooks\b|force-include|shared-data|tool\.poetry\.build\b|editable[-_]mode/;

function union(all: Sources[]): Sources {
  return all.includes("any") ? "any" : all.flat();
}

function isPipInstall(words: string[]): boolean {
  return /(^| )pip[\d.]* install /.test(words.join(" "));
}

/** `pip install .` copies the sources, and `pip install -e .` links to them. */
function copiesProject(words: string[]): boolean {
  const isRoot = (word: string, at: number) =>
    /^\.\/?(\[|$)/.test(word) && !/^(-e|--editable)$/.test(words[at - 1] ?? "");
  return (isPipInstall(words) && words.some(isRoot)) || words.includes("--no-editable");
}

function ofInvocation(given: string[], folder: string, scripts: Record<string, unknown>): Sources {
  const words = given[0] === "npx" ? given.slice(1).filter((word) => !word.startsWith("-")) : given;
  const [program = "", ...args] = words;
  const line = [posix.basename(program), ...args].join(" ");
  const called = /^(?:npm run|(?:pnpm|yarn|bun)(?: run)?) (\S+)$/.exec(line)?.[1] ?? "";
  const { [called]: script, ...others } = scripts;
  if (typeof script === "string")
    return ofCommand([others[`pre${called}`], script, others[`post${called}`]].join("\n"), folder, others);
  if (/^prisma generate( |$)/.test(line)) return ["**/prisma/**", "**/*.prisma", "**/prisma.config.*"];

  const isInstaller = installers.some((pattern) => pattern.test(line));
  if (copiesProject(words) || (!isInstaller && !plainPrograms.has(program))) return "any";
  const linked = (at: number) => /^(-e|--editable)$/.test(args[at - 1] ?? "");
  const named = args.filter((word, at) => !/^[-/$~]/.test(word) && !(isInstaller && (linked(at) || word === ".")));
  const paths = named.map((word) => posix.join(folder, word.replace(/^\d?[<>]+/, "") || "-"));
  if (!isInstaller && args.some((word) => /^\$\{?PWD\b/.test(word) && /^(cp|cat|ls|grep)$/.test(program))) return "any";
  return paths.some((path) => /^\.\/?$/.test(path)) ? "any" : paths;
}

function ofCommand(command: string, root: string, scripts: Record<string, unknown>): Sources {
  let folder = root;
  return union(
    invocationsOf(command).map((words) => {
      if (words[0] !== "cd") return ofInvocation(words, folder, scripts);
      folder = posix.join(folder, words[1] ?? ".");
      return [];
    }),
  );
}

function parseManifest(text: string | undefined): { scripts?: Record<string, unknown>; workspaces?: unknown } {
  try {
    return JSON.parse(text ?? "") ?? {};
  } catch {
    return {};
  }
}

function ofNode(command: string, { paths, text }: Manifests): Sources {
  const root = parseManifest(text("package.json"));
  // npm links a folder. The others copy it.
  const links = !/\b(pnpm|yarn|bun)\b|install-links/.test(`${command} ${text(".npmrc")}`);
  const local = localDependencies("package.json", text("package.json") ?? "");
  const hasMembers = root.workspaces || paths.includes("pnpm-workspace.yaml");
  // Other manifests, such as those of examples and fixtures, are not installed.
  const isInstalled = (folder: string) =>
    folder === "." ||
    (hasMembers && !/(^|\/)(__)?fixtures?(__)?\//.test(folder)) ||
    command.includes(folder) ||
    local.some(({ path }) => posix.relative(path, folder) === "");
  const installed = paths.filter((path) => posix.basename(path) === "package.json" && isInstalled(posix.dirname(path)));
  if (/inject-?workspace-?packages/i.test(`${text(".npmrc")} ${text("pnpm-workspace.yaml")}`)) return "any";
  return union(
    installed.flatMap((path): Sources[] => {
      const source = text(path) ?? "";
      const { scripts = {} } = parseManifest(source);
      const copied = localDependencies(path, source).filter(
        ({ spelling }) => /\.(tgz|tar|gz)$/.test(spelling) || (!links && spelling.includes("file:")),
      );
      return [
        /"injected"\s*:\s*true/.test(source) ? "any" : copied.map((dependency) => dependency.path),
        ...installScripts.map((name) => ofCommand(String(scripts?.[name] ?? ""), posix.dirname(path), scripts ?? {})),
      ];
    }),
  );
}

function ofPython({ paths, text }: Manifests): Sources {
  const manifests = paths.filter((path) => /(^|\/)(pyproject\.toml|setup\.(py|cfg))$|requirements.*\.txt$/.test(path));
  return union(
    manifests.map((path): Sources => {
      const source = text(path) ?? "";
      const folder = posix.dirname(path);
      const isFixture = /(^|\/)(tests?|examples?|docs?|fixtures)\//.test(path);
      if (isFixture && !path.endsWith(".txt")) return [];
      if (!path.endsWith(".txt") && pythonBuilds.test(source)) return "any";
      const notLinked = source.replace(
        /^\s*(-e|--editable)\b.*$|^.*\b((editable|develop)\s*=\s*true|format\s*=).*$/gm,
        "",
      );
      const copied = localDependencies(path, notLinked).map((dependency) => dependency.path);
      // Metadata, such as the version, may come from these.
      const modules = [...source.matchAll(/\battr\s*[=:]\s*["']?([\w.]+)\.\w+/g)].flatMap(([, name = ""]) =>
        [".py", "/__init__.py"].map((end) => `**/${name.replaceAll(".", "/")}${end}`),
      );
      const opened = path.endsWith(".py") ? [...source.matchAll(/["']([\w./-]+\.(?:py|txt)|VERSION)["']/g)] : [];
      const included = [...opened, ...source.matchAll(/^-[rc]\s*(\S+)/gm)].map(([, name = ""]) =>
        posix.join(folder, name),
      );
      return copied.some((each) => /^\.\/?$/.test(each)) ? "any" : [...copied, ...modules, ...included];
    }),
  );
}

export function sourcesOf(command: string, manifests: Manifests): Sources {
  const { scripts } = parseManifest(manifests.text("package.json"));
  const found = union([
    ofCommand(command, ".", scripts ?? {}),
    /\b(npm|pnpm|yarn|bun)\b/.test(command) ? ofNode(command, manifests) : [],
    /\b(pip[\d.]*|uv|poetry|pdm|pipenv)\b/.test(command) ? ofPython(manifests) : [],
  ]);
  return found === "any" ? found : found.filter((path) => !/^(\.\.(\/|$)|[/~])/.test(path));
}

/**
 * Whether a set-up is known to do the same for every worktree. A program of the user's may also prepare something outside
 * the worktree, such as a database, which a copy of the files would lack.
 */
export function isSameEverywhere(command: string): boolean {
  if (/\b(PWD|pwd|PORT|AMBIT_SLOT)\b/.test(command)) return false;
  return invocationsOf(command).every((words) => {
    const [program = "", ...args] = words;
    const line = [posix.basename(program), ...args].join(" ");
    const isProjectTool = /^(cd|npx|npm (run|rebuild)|pnpm|yarn|bun|prisma generate)( |$)/.test(line);
    return isProjectTool || plainPrograms.has(program) || installers.some((pattern) => pattern.test(line));
  });
}
