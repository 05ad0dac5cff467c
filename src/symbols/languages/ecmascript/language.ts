import type { Language } from "../../language.js";

const load = async () => (await import("./syntax.js")).syntax;

export const typescript: Language = { name: "TypeScript", grammars: { typescript: /\.[cm]?ts$/, tsx: /\.tsx$/ }, load };

export const javascript: Language = { name: "JavaScript", grammars: { javascript: /\.([cm]?js|jsx)$/ }, load };
