/** The root of a commit, as far as detection needs it. */
export interface ProjectFiles {
  /** Files and folders directly in the root. */
  names: string[];
  /**
   * A tracked file, by repository-relative path, with any BOM removed. Each call costs a process, so ask only for
   * names that exist and matter.
   */
  text(name: string): Promise<string | undefined>;
}

/** The text of every root file whose name matches, joined, for searching. */
export async function textOfAll(files: ProjectFiles, name: RegExp): Promise<string> {
  const texts = await Promise.all(files.names.filter((each) => name.test(each)).map((each) => files.text(each)));
  return texts.join("\n");
}
