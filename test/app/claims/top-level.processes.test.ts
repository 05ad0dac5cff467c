import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

const cart = "/** A cart. */\nclass Cart {\n\n  total() {\n    return 1;\n  }\n}\n\nstart();\n";

test("the top level of a file, the head of its class and a method are held by three tasks, which all land", async () => {
  const repo = scratchRepo({ "cart.js": cart });
  const edit = (name, from, to) => repo.claim(to, ["-w", `cart.js#${name}`], { "cart.js": cart.replace(from, to) });
  const tasks = [
    await edit("(top level)", "start", "begin"),
    await edit("Cart.(top level)", "A cart", "A basket"),
    await edit("total", "1", "2"),
  ];
  expect((await repo.ambit("claim", "All", "-w", "cart.js#Cart")).blockers).toHaveLength(2);
  expect((await repo.ambit("land", ...tasks.map(({ id }) => id))).code).toBe(0);
  expect(repo.read("cart.js")).toBe(cart.replace("start", "begin").replace("A cart", "A basket").replace("1", "2"));
});

test("stray changes of the top level and of a class's head can be allowed while another task holds a method", async () => {
  const repo = scratchRepo({ "cart.js": cart });
  await repo.claim("Total", ["-w", "cart.js#Cart.total"]);
  const changed = cart.replace("A cart", "A basket");
  const { id } = await repo.claim("Stop", ["-w", "cart.js#stop"], { "cart.js": changed.replace("start", "begin") });
  expect(await repo.ambit("land", id)).toMatchObject({
    code: 11,
    undeclared: ["cart.js#Cart.(top level)", "cart.js#(top level)"],
  });
  expect((await repo.ambit("allow", id, "cart.js#Cart")).outcome).toBe("landed");
  expect(repo.read("cart.js")).toBe(changed);
});
