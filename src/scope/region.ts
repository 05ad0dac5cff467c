export type Mode = "read" | "share" | "write";

/** A set of files. The journal stores it in exactly this shape. */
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
  /** The regions that are excluded from this one. */
  except?: Region[];
}

export interface Entry extends Region {
  mode: Mode;
}

export type Scope = Entry[];

/** The repository's settings that affect every comparison of paths. */
export interface PathRules {
  ignoreCase: boolean;
  /** Paths that every task may write. They are never part of a claim. */
  open: Region[];
  /** Paths that only a person can claim. They are never open. */
  protected: Region[];
}
