import type { Language } from "../../language.js";

export const cpp: Language = {
  name: "C++",
  grammars: { cpp: /\.(cc|cpp|cxx|h|hh|hpp|hxx|inl|ipp|tpp)$/ },
  load: async () => (await import("./syntax.js")).syntax,
};
