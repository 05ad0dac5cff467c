import * as z from "zod/mini";
import { createProgram } from "../../src/cli/program.js";
import { configSchema, meanings } from "../../src/config/parse.js";

// The commands and the config keys as lists, for the manual and for the fixture of the public surface.

/** Every command, with the words that lead to it. */
export function allCommands(parent = createProgram({ json: false, trailing: [] }), words = []) {
  return parent.commands.flatMap((command) => {
    const way = [...words, command.name()];
    return [{ name: way.join(" "), command }, ...allCommands(command, way)];
  });
}

/** The fields of a JSON schema at every depth, each with the forms that it may take. */
export function fieldsOf(node, path = "") {
  return (node.anyOf ?? [node]).flatMap((form) => {
    const named = typeof form.additionalProperties === "object" ? { NAME: form.additionalProperties } : {};
    return Object.entries({ ...form.properties, ...named }).flatMap(([name, field]) => {
      const key = path + name;
      const isRequired = form.required?.includes(name) ?? false;
      return [{ ...field, key, isRequired, forms: field.anyOf ?? [field] }, ...fieldsOf(field, `${key}.`)];
    });
  });
}

export function configKeys() {
  return fieldsOf(z.toJSONSchema(configSchema, { metadata: meanings, io: "input" }));
}
