import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";

/** The licence texts of every package that has code in the bundle. */
export function thirdPartyNotices(metafile, root) {
  const directories = Object.values(metafile.outputs)
    .flatMap((output) => Object.entries(output.inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const notices = [...new Set(directories)].sort().map((directory) => notice(resolve(root, directory)));
  return `${["Ambit's bundle includes code from these packages.", ...notices].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

function notice(directory) {
  const read = (name) => readFileSync(resolve(directory, name), "utf8").trim();
  const { name, version, license, author } = JSON.parse(read("package.json"));
  const texts = readdirSync(directory, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => read(entry.name));
  if (texts.length === 0) {
    if (!license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
    const by = author ? `By ${author.name ?? author}. ` : "";
    texts.push(`${by}The package declares the ${license} licence, and ships no copy of its text.`);
  }
  return [`${name} ${version}${license ? ` (${license})` : ""}`, ...texts].join("\n\n");
}
