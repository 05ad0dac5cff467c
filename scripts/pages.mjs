import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

/** Builds web/ into `folder`. Gives esbuild's account of the outputs, for the notices. */
export async function buildPages(root, folder) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: { app: "web/main.tsx", icon: "web/icon.svg" },
    outdir: folder,
    bundle: true,
    splitting: true,
    format: "esm",
    target: ["chrome120", "firefox120", "safari17.5"],
    minify: true,
    legalComments: "none",
    loader: { ".woff2": "file", ".svg": "copy" },
    metafile: true,
    write: false,
  });
  mkdirSync(folder, { recursive: true });
  for (const { path, contents } of outputFiles) {
    writeFileSync(`${path}.${process.pid}`, contents);
    renameSync(`${path}.${process.pid}`, path);
  }
  const names = outputFiles.map(({ path }) => basename(path));
  for (const name of readdirSync(folder)) {
    if (/\.(js|css|woff2)$/.test(name) && !names.includes(name)) rmSync(join(folder, name), { force: true });
  }
  return metafile.outputs;
}
