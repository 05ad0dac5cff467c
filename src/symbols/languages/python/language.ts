import type { Language } from "../../language.js";

export const python: Language = {
  name: "Python",
  grammars: { python: /\.pyi?$/ },
  load: async () => (await import("./syntax.js")).syntax,
};
