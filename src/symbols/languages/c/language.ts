import type { Language } from "../../language.js";

export const c: Language = {
  name: "C",
  // The package has no grammar for C. A header may be in either language, and is read as C++.
  grammars: { cpp: /\.c$/ },
  load: async () => (await import("./syntax.js")).syntax,
};
