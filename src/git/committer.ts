import type { Git } from "./git.js";
import { isOn } from "./repository.js";

/** The committer's identity and signing settings. Undefined if git does not know who the user is. */
export async function committerOf(git: Git, settings: Map<string, string>) {
  const [, name, email] =
    /^(.*) <(.*)>/.exec(await git.line(["var", "GIT_COMMITTER_IDENT"], { exits: [0, 128] })) ?? [];
  if (name === undefined || email === undefined) return undefined;
  const signing = { format: settings.get("gpg.format") ?? "openpgp", key: settings.get("user.signingkey") };
  return { name, email, signing: isOn(settings, "commit.gpgsign") ? signing : undefined };
}
