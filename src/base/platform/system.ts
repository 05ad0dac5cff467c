// What Ambit asks of an operating system. No answer throws, and `undefined` always means "cannot be learnt".

export interface ProcessFacts {
  pid: number;
  parent: number;
  group: number;
  /** Differs between two processes that have had the same pid. */
  started: string;
  exiting: boolean;
}

export interface FileSystem {
  type: string;
  isNetwork: boolean;
}

export interface System {
  /** Tells this machine from others, as far as its installer or maker has seen to that. */
  hardwareId(): string | undefined;
  /** The set of processes in which a pid has its meaning. Empty if a machine has only one. */
  pidSpace(): string;
  /** How `started` begins for every process since the last boot. Empty if start times do not name the boot. */
  bootMark(): string;
  isSinceBoot(started: string): boolean;

  /** A zombie is gone. */
  inspect(pid: number): ProcessFacts | "gone" | undefined;
  commandOf(pid: number): string[] | undefined;
  /** Whether a process was started with this `NAME=value` in its environment. */
  wasStartedWith(pid: number, variable: string): boolean | undefined;
  membersOf(group: number): ProcessFacts[] | undefined;
  /** The processes whose working directory is in a folder, given by its real path. */
  standingIn(folder: string): { pid: number; name?: string }[] | undefined;
  /** Whether a process that this user may look at has a file open, given by its real path. */
  isOpen(file: string): boolean | undefined;

  fileSystemOf(realPath: string): FileSystem | undefined;
  /** The command that shows a notification. The texts are arguments, and never part of a script. */
  notification(title: string, body: string): string[];
  /** A command that writes nothing, and dies of SIGPIPE when nobody reads its stdout. It ends with this process. */
  pipeWatcher?: string[];
  /** Whether bubblewrap can run here. */
  hasNamespaces: boolean;
}
