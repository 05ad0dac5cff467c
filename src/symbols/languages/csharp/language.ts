import type { Language } from "../../language.js";

export const csharp: Language = {
  name: "C#",
  grammars: { "c-sharp": /\.cs$/ },
  load: async () => (await import("./syntax.js")).syntax,
};
