import type { RunResult } from "../../base/spawn.js";
import type { TurnLaunch, TurnSpec } from "../adapter.js";

/** Who pays for a CLI's model requests. It never holds a secret. */
export interface Login {
  /** `unknown` means that the CLI may have a login where Ambit does not look, such as in a keychain. */
  kind: "subscription" | "api-key" | "cloud" | "unknown" | "none";
  /** Completes "claude uses …". */
  text: string;
  /** If the user has a subscription, which this login goes before: how to use that instead. */
  toUseSubscription?: string;
}

export interface LoginPlace {
  env: NodeJS.ProcessEnv;
  /** The folder with the project's settings. */
  project: string;
  /** The arguments that the user gave after `--`. */
  args: string[];
}

/** Starts a CLI as for a turn, but with no prompt. Its hook only records that it was called. */
export interface Trial {
  spec: TurnSpec;
  timeoutMs: number;
  /** Throws if the CLI does not end in time. */
  run(launch: TurnLaunch): Promise<RunResult>;
  wasHookCalled(): boolean;
}

/** What Ambit knows of a built-in CLI as a user has set it up. */
export interface Installation {
  /** Reads the environment and the CLI's files, and starts nothing. */
  login(place: LoginPlace): Login;
  howToLogIn: string;
  /** The variable from which the CLI reads a subscription's token, where there is no browser to log in with. */
  tokenVariable?: string;
  /** Patterns for the project's instructions and settings. A pattern that ends with a slash is a whole folder. */
  projectFiles: string[];
  /** Asks the CLI whether it has a login. Makes no model request. */
  isLoggedIn?(trial: Trial, login: Login): Promise<boolean>;
  /** Throws if the CLI would not run the write guard. Makes no model request. */
  tryGuard(trial: Trial): Promise<void>;
}
