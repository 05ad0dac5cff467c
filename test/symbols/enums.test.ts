import { expect, test } from "vitest";
import { judgeSymbols } from "../../src/symbols/judge.js";
import { resolveName } from "../../src/symbols/names.js";
import { outline } from "../../src/symbols/outline.js";

const python = (head: string, value = "1") => ["a.py", `${head}\n    GUEST = ${value}\n§`, "    ADMIN = 3\n"];

test.each([
  python("class Role(Enum):"),
  python("class Role(str, enum.Enum):"),
  python("class Role(IntFlag):"),
  python("class Role(models.IntegerChoices):"),
  python("class Role(metaclass=EnumMeta):"),
  python("from enum import Enum as E\nclass Role(E):"),
  python("class Base(Enum):\n    pass\nclass Role(Base):"),
  python("@unique\nclass Role(Base):"),
  python("class Role(Base):", "auto()"),
  ["a.ts", "export const enum Role {\n  GUEST = 1,\n§}\n", "  ADMIN = 3,\n"],
  ["a.rs", "enum Role {\n    GUEST = 1,\n§}\nimpl Role {\n    fn f() {}\n}\n", "    ADMIN = 3,\n"],
  ["A.java", "enum Role {\n§  GUEST;\n  void f() {}\n}\n", "  ADMIN,\n"],
])("a new member needs the whole enum in %s: %j", async (path, file, member) => {
  const [before, after] = [file.replace("§", ""), file.replace("§", member)];
  expect(resolveName(await outline(path, before), "Role.ADMIN").name).toBe("Role");
  expect((await judgeSymbols(path, before, after, { mine: ["other"], others: [] })).undeclared).toEqual(["Role"]);
  expect((await judgeSymbols(path, before, after, { mine: ["Role"], others: [] })).undeclared).toEqual([]);
});

test("Go constants that are numbered by hand are one symbol if they have a type of their own", async () => {
  const names = async (type: string) =>
    (await outline("a.go", `package a\nconst (\n\tA ${type} = 1\n\tB ${type} = 2\n)\n`)).symbols.map((it) => it.name);
  expect([await names("Role"), await names("int"), await names("")]).toEqual([["A"], ["A", "B"], ["A", "B"]]);
});

test("the methods of a Rust enum, and the members of a plain Python class, stay symbols of their own", async () => {
  const rust = await outline("a.rs", "enum Role {}\nimpl Role {\n    fn f() {}\n}\n");
  expect(resolveName(rust, "Role.parse").name).toBe("Role.parse");
  expect(resolveName(await outline("a.py", "class Role(Base):\n    A = 1\n"), "Role.B").name).toBe("Role.B");
});
