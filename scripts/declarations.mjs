// Writes the published type declarations. They import no package, so a user needs to install only Ambit.

import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { API, SymbolFlags, TypeFlags } from "typescript/sync";

/** The modules whose types are inferred from zod schemas. tsc's declarations for them would import zod. */
const inferredModules = ["model/outcome", "model/requests"];

/** Writes the declarations that src/index.ts reaches, and no others. */
export function writeDeclarations(root, outDir) {
  const all = mkdtempSync(join(tmpdir(), "ambit-types-"));
  try {
    emit(root, all);
    expandInferredTypes(root, all);
    const files = reachable(all);
    rmSync(outDir, { recursive: true, force: true });
    for (const file of files) cpSync(join(all, file), join(outDir, file));
  } finally {
    rmSync(all, { recursive: true, force: true });
  }
}

function emit(root, outDir) {
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  // `npm run typecheck` checks the types. Checking them here would slow down every install.
  const flags = ["--noCheck", "--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--rootDir", "src"];
  const { status } = spawnSync(process.execPath, [tsc, ...flags, "--outDir", outDir], { cwd: root, stdio: "inherit" });
  if (status !== 0) throw new Error("TypeScript could not write the declarations.");
}

/** Replaces the declarations of `inferredModules` with plain types. */
function expandInferredTypes(root, outDir) {
  const api = new API({ cwd: root });
  try {
    const [{ program, checker }] = api.createSnapshot({ openProjects: [join(root, "tsconfig.json")] }).getProjects();
    for (const module of inferredModules) {
      const source = program.getSourceFile(join(root, "src", `${module}.ts`));
      writeFileSync(join(outDir, `${module}.d.ts`), printModule(checker, checker.getSymbolAtLocation(source)));
    }
  } finally {
    api.close();
  }
}

/** Prints every type that a module exports, with its comments. One exported type refers to another by name. */
function printModule(checker, module) {
  const exported = checker
    .getExportsOfModule(module)
    .filter((symbol) => symbol.flags & SymbolFlags.Type)
    .map((symbol) => ({ symbol, type: checker.getDeclaredTypeOfSymbol(symbol) }));
  const names = new Map(exported.map(({ symbol, type }) => [type.id, symbol.name]));

  function comment(symbol, indent) {
    const text = checker.getDocumentationCommentOfSymbol(symbol).trim();
    return text && `${indent}/** ${text.replaceAll("\n", `\n${indent} * `)} */\n`;
  }

  const print = (type, indent) => names.get(type.id) ?? expand(type, indent);

  function printOperand(type, indent) {
    const isCompound = type.isUnionType() || type.isIntersectionType();
    return isCompound && !names.has(type.id) ? `(${expand(type, indent)})` : print(type, indent);
  }

  function printProperty(property, indent) {
    const type = checker.getTypeOfSymbol(property);
    const isOptional = property.flags & SymbolFlags.Optional;
    // `a?: T | undefined` differs from `a?: T` for a user who has set `exactOptionalPropertyTypes`.
    const printed = isOptional && type.isUnionType() ? printUnion(withoutUndefined(type), indent) : print(type, indent);
    return `${comment(property, indent)}${indent}${property.name}${isOptional ? "?" : ""}: ${printed};\n`;
  }

  function printUnion(members, indent) {
    const printed = members.map((member) => print(member, indent)).join(" | ");
    return printed.replace("false | true", "boolean");
  }

  function expand(type, indent) {
    if (type.isUnionType()) return printUnion(type.getTypes(), indent);
    if (type.isIntersectionType()) {
      const members = type.getTypes();
      return members.map((member) => printOperand(member, indent)).join(" & ");
    }
    if (checker.isArrayType(type)) return `${printOperand(checker.getTypeArguments(type)[0], indent)}[]`;
    if (!type.isObjectType()) return checker.typeToString(type);
    if (type.isTupleType() || type.getCallSignatures().length > 0)
      throw new Error(`scripts/declarations.mjs cannot print the type ${checker.typeToString(type)}.`);
    const inner = `${indent}  `;
    const values = type.getStringIndexType();
    const lines = type.getProperties().map((property) => printProperty(property, inner));
    if (values) lines.push(`${inner}[key: string]: ${print(values, inner)};\n`);
    return `{\n${lines.join("")}${indent}}`;
  }

  function printDeclaration({ symbol, type }) {
    const parameters = type.getAliasSymbol()?.name === symbol.name ? type.getAliasTypeArguments() : [];
    const name = symbol.name + (parameters.length > 0 ? `<${parameters.map((it) => print(it, "")).join(", ")}>` : "");
    const isInterface = type.isObjectType() && !checker.isArrayType(type);
    const body = expand(type, "");
    return `${comment(symbol, "")}export ${isInterface ? `interface ${name} ${body}` : `type ${name} = ${body};`}\n`;
  }

  return exported.map(printDeclaration).join("\n");
}

function withoutUndefined(union) {
  return union.getTypes().filter((member) => !(member.flags & TypeFlags.Undefined));
}

function reachable(directory) {
  const files = new Set(["index.d.ts"]);
  for (const file of files) {
    const code = readFileSync(join(directory, file), "utf8").replace(/^\s*\/\*.*?\*\//gms, "");
    for (const [, specifier] of code.matchAll(/\b(?:from |import |import\()["']([^"']+)["']/g)) {
      if (specifier.startsWith(".")) files.add(join(dirname(file), specifier.replace(/\.js$/, ".d.ts")));
      else if (!specifier.startsWith("node:")) {
        throw new Error(`The public types reach ${file}, which imports "${specifier}". Consumers will not have it.`);
      }
    }
  }
  return files;
}
