import type { Language } from "../../language.js";

export const ruby: Language = {
  name: "Ruby",
  grammars: { ruby: /\.(rb|rake)$/ },
  load: async () => (await import("./syntax.js")).syntax,
};
