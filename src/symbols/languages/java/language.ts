import type { Language } from "../../language.js";

export const java: Language = {
  name: "Java",
  grammars: { java: /\.java$/ },
  load: async () => (await import("./syntax.js")).syntax,
};
