import type { Language } from "../../language.js";

export const rust: Language = {
  name: "Rust",
  grammars: { rust: /\.rs$/ },
  load: async () => (await import("./syntax.js")).syntax,
};
