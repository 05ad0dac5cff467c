import { expect, test } from "vitest";
import { allCommands, configKeys } from "../support/interface.js";

// `npm run record` regenerates these pages.

const generated = "<!-- Generated from the source by `npm run record`. -->";
const page = (...blocks) => `${[generated, ...blocks].filter(Boolean).join("\n\n")}\n`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** With its columns lined up, as Biome wants it. */
function table(head, rows) {
  const cells = [head, ...rows].map((row) => row.map((text) => text.replaceAll("|", "\\|")));
  const widths = head.map((_, at) => Math.max(...cells.map((row) => row[at].length)));
  const lines = cells.toSpliced(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  return lines.map((row) => `| ${row.map((text, at) => text.padEnd(widths[at])).join(" | ")} |`).join("\n");
}

function sectionOf({ name, command }) {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const examples = help.split("\nExamples:\n")[1].trimEnd().replace(/^ {2}/gm, "");
  const options = command.options.filter(({ long, hidden }) => long !== "--json" && !hidden);
  const usage = command.usage().replace(/\[options\] ?/, "");
  return [
    `## ${name}`,
    `\`${`ambit ${name} ${usage}`.trim()}\``,
    command.description(),
    options.length > 0 &&
      table(
        ["Flag", "Meaning"],
        options.map(({ flags, description }) => [`\`${flags}\``, description]),
      ),
    `\`\`\`sh\n${examples}\n\`\`\``,
  ];
}

test("docs/commands.md says what the commands' own help says", async () => {
  const commands = allCommands();
  const link = (name) => `[\`${name}\`](#${name.replace(" ", "-")})`;
  const text = page(
    "# Commands",
    "Every command takes `--json` and `--help`. A task or a card is named by its id, or by any unique prefix of it.\n" +
      "`[task]` defaults to the task of the current workspace. The exit codes are in the [reference](reference.md).",
    table(
      ["Command", "Does"],
      commands.map(({ name, command }) => [link(name), command.summary()]),
    ),
    ...commands.flatMap(sectionOf),
  );
  await expect(text).toMatchFileSnapshot("../../docs/commands.md");
});

function formsOf({ forms }) {
  const words = { string: "text", array: "list", object: "table", integer: "number", boolean: "`true` or `false`" };
  const wordsFor = (form) =>
    form.const === true ? "`true`" : (form.enum?.map((value) => `\`"${value}"\``) ?? words[form.type]);
  return capital(forms.flatMap(wordsFor).join(" or "));
}

test("docs/config.md has every key of the schema, each with its meaning", async () => {
  const keys = configKeys().filter(({ key }) => !key.endsWith(".NAME"));
  const meaningOf = ({ key, meaning }) => (key.endsWith(".command") ? "For `sh -c`" : meaning);
  expect(keys.filter((field) => !meaningOf(field)).map(({ key }) => key)).toEqual([]);
  const text = page(
    "# ambit.toml",
    "The file is optional, and is [the target's](checks.md#whose-ambittoml), committed or not.\n" +
      "An unknown key is an error. Read-only commands, `stop` and `release` still work while the file is broken.\n" +
      "`ambit init` writes one from what it detects.",
    table(
      ["Key", "Value", "Default", "Meaning"],
      keys.map((field) => [
        `\`${field.key}\``,
        formsOf(field),
        field.isRequired ? "Required" : (field.otherwise ?? ""),
        meaningOf(field),
      ]),
    ),
  );
  await expect(text).toMatchFileSnapshot("../../docs/config.md");
});
