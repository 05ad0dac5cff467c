import type { Language } from "../../language.js";

export const php: Language = {
  name: "PHP",
  grammars: { php: /\.php$/ },
  load: async () => (await import("./syntax.js")).syntax,
};
