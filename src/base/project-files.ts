/** The files of a commit, for detecting a project's set-up and checks. */
export interface ProjectFiles {
  /** Files and folders directly in the root. */
  names: string[];
  /**
   * A tracked file, by repository-relative path, with any BOM removed. Each call starts a process, so read only
   * files that exist and are needed.
   */
  text(name: string): Promise<string | undefined>;
}

/** The text of every root file whose name matches, joined, for searching. */
export async function textOfAll(files: ProjectFiles, name: RegExp): Promise<string> {
  const texts = await Promise.all(files.names.filter((each) => name.test(each)).map((each) => files.text(each)));
  return texts.join("\n");
}
