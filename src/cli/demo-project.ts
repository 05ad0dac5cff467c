/** The shop that the demo's agents work on. */
export const demoFiles: Record<string, string> = {
  "ambit.toml": `[checks]\ntest = "node test.mjs"\n
[agents.retries]\ncommand = "sh agents/retries.sh"\n
[agents.docs]\ncommand = "sh agents/docs.sh"\n
[agents.rounding]\ncommand = "sh agents/rounding.sh"\n
[agents.search]\ncommand = "sh agents/search.sh"\n`,
  "src/billing/invoice.mjs": "export const total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n",
  "src/search/find.mjs": "export const find = (items, word) => items.filter((item) => item.includes(word));\n",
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
};
