import type { Language } from "../../language.js";

export const go: Language = {
  name: "Go",
  grammars: { go: /\.go$/ },
  load: async () => (await import("./syntax.js")).syntax,
};
