import type { Region } from "./region.js";

const names = "CHANGELOG,Changelog,ChangeLog,changelog,CHANGES,Changes,changes,HISTORY,History,history,NEWS,News,news";

/** The default `open_paths`. It matches only files, so a directory called `news` or `changes` is not open. */
export const rootChangelog: Region[] = [{ pattern: `{${names}}{,.md,.rst,.txt}`, kind: "files" }];
