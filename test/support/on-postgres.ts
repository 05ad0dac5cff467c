import { scratchPostgres } from "./postgres.js";

export default async function setup() {
  const postgres = await scratchPostgres();
  process.env.AMBIT_TEST_STORE = postgres.url;
  return postgres.remove;
}
