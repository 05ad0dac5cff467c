export type Mode = "read" | "share" | "write";

/** A set of files. It is plain data, and is stored in the journal as it stands here. */
export interface Region {
  /** Relative to the repository, in NFC. */
  pattern: string;
  /**
   * `files`: the paths that match. `tree`: those, and everything below them.
   * `literal`: one file whose name is `pattern`, with no character special.
   */
  kind: "files" | "tree" | "literal";
  /** `name` or `Class.method`. Absent for the whole file. Only a `literal` has them. */
  symbols?: string[];
  /** Taken out of this region. */
  except?: Region[];
}

export interface Entry extends Region {
  mode: Mode;
}

export type Scope = Entry[];

/** What a repository adds to every comparison of paths. */
export interface PathRules {
  ignoreCase: boolean;
  /** Every task may write these, and they lie outside every claim. */
  open: Region[];
  /** Only a person's claim covers these. They are never open. */
  protected: Region[];
}
