import { standIn } from "./stand-in.js";

const agents = [
  "retries",
  "docs",
  "rounding",
  "search",
  "cart",
  "coupons",
  "tax",
  "emails",
  "rates",
  "express",
  "stubborn",
  "refunds",
  "deadline",
  "receipts",
  "ranking",
];

const shipping = (free: string, days: string) => `import { total } from "./billing/invoice.mjs";

/** What delivery costs, in cents. */
export function shippingFor(order) {
${free}
  return 490 + 120 * order.parcels;
}

/** How many days it takes. */
export function daysFor(order) {
  const abroad = order.country !== "NL";
${days}
}
`;

const deadline = `  if (order.daysOld > 30) throw new Error("It is too late for a refund");\n`;
const refunds = (guard: string, more: string) => `import { total } from "./billing/invoice.mjs";

export function refund(order) {
${guard}  return { cents: total(order.prices)${more} };
}
`;

const write = (path: string, text: string) => `cat > ${path} <<'END'\n${text}END\n`;
const free = (cents: number) => `  if (total(order.prices) >= ${cents}) return 0;`;
const days = (home: number, abroad: number) => `  return abroad ? ${abroad} : ${home};`;
const express = (price: number) => `  if (order.express) return ${price};\n`;
const keepBusy = (what: string) => `touch "$DEMO/${what}"
while [ -d "$DEMO" ]; do echo "agent: running the tests of the ${what}, round $((n += 1))"; sleep 3; done
`;

/** The files of the example project, a small shop, and the scripts of its agents. */
export const demoFiles: Record<string, string> = {
  "ambit.toml": `[checks]\ntest = "node test.mjs"\n
[agents.stand-in]\ncommand = "node agents/stand-in.mjs"\n
${agents.map((name) => `[agents.${name}]\ncommand = "sh agents/${name}.sh"\n`).join("\n")}`,
  "src/billing/invoice.mjs": "export const total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n",
  "src/search/find.mjs": "export const find = (items, word) => items.filter((item) => item.includes(word));\n",
  "src/cart.mjs": `export function addItem(cart, item) {
  return [...cart, item];
}

export function applyCoupon(cart, coupon) {
  return cart.map((item) => ({ ...item, price: item.price - coupon.cents }));
}
`,
  "src/shipping.mjs": shipping(free(5000), days(2, 6)),
  "src/settings.mjs": "export const debug = false;\n",
  "docs/billing.md": "# Billing\n",
  "test.mjs": `import assert from "node:assert";
import { total } from "./src/billing/invoice.mjs";
import { find } from "./src/search/find.mjs";

assert.equal(total([1, 2]), 3);
assert.deepEqual(find(["tea", "milk"], "tea"), ["tea"]);
`,
  "agents/retries.sh": `echo 'export const retries = 3;' >> src/billing/invoice.mjs
touch "$DEMO/started"
until [ -e "$DEMO/finish" ]; do sleep 0.1; done
echo "agent: invoices are now retried three times"
`,
  "agents/docs.sh": `echo 'Amounts are in cents.' >> docs/billing.md
echo "agent: wrote docs/billing.md"
`,
  "agents/rounding.sh": `echo "agent: I start from '$(tail -n 1 src/billing/invoice.mjs)'"
echo 'export const round = Math.round;' >> src/billing/invoice.mjs
`,
  "agents/search.sh": `echo 'export const first = (items, word) => find(items, word)[0];' >> src/search/find.mjs
echo 'export const debug = true;' > src/settings.mjs
echo "agent: added first(), and switched debugging on while I was at it"
`,
  "agents/cart.sh": `sed -i.old 's/return \\[...cart, item\\];/return cart.length < 99 ? [...cart, item] : cart;/' src/cart.mjs
rm src/cart.mjs.old
${keepBusy("cart")}`,
  "agents/coupons.sh": keepBusy("coupons"),
  "agents/tax.sh": `if [ -e src/billing/tax.mjs ]; then echo "agent: thank you"; exit; fi
echo 'export const taxOn = (cents) => Math.round(cents * 0.21);' > src/billing/tax.mjs
ambit ask "Should tax be rounded for each line, or once for the whole invoice?"
exit 0
`,
  "agents/emails.sh": `mkdir -p src/emails
echo 'export const receipt = (order) => "Thank you for order " + order.id;' > src/emails/receipt.mjs
echo 'export const sender = "shop@example.com";' >> src/settings.mjs
`,
  "agents/refunds.sh": write("src/refunds.mjs", refunds("", "")),
  "agents/deadline.sh": write("src/refunds.mjs", refunds(deadline, "")),
  "agents/receipts.sh": write("src/refunds.mjs", refunds(deadline, ', receipt: "Refund of order " + order.id')),
  "agents/ranking.sh": `git show "$AMBIT_BASE:src/search/find.mjs" > src/search/find.mjs
[ -e "$DEMO/visitor" ] || echo 'throw new Error("The results cannot be ranked yet");' >> src/search/find.mjs
echo 'export const rank = (items) => items.toSorted();' >> src/search/find.mjs
`,
  "agents/stand-in.mjs": standIn,
  "agents/rates.sh": write("src/shipping.mjs", shipping(free(3500), days(2, 4))),
  "agents/express.sh": write("src/shipping.mjs", shipping(express(1490) + free(6000), express(1) + days(3, 6))),
  "agents/stubborn.sh": write("src/shipping.mjs", shipping(free(3500), days(2, 4))),
};
