import { afterEach, expect, test, vi } from "vitest";
import { redact } from "../../src/base/redact.js";

afterEach(() => vi.unstubAllEnvs());

test.each([
  "Use SORT_KEY=created_at for the list",
  'PARTITION_KEY="customerId" PRIMARY_KEY=order_id CACHE_KEY=users:v2:active',
  "IDEMPOTENCY_KEY=order-20240101 S3_KEY=uploads/avatar.png I18N_KEY=checkout.title",
  "PAD_TOKEN=end_of_text TOKEN_HEADER=X-Auth-Token PASSWORD_FIELD=password_hash",
  "KEY_PREFIX=myapp-prod SECRET_BACKEND=kubernetes RENDER_PASS=shadow_map",
  'SORT_KEY: "address_line1"',
])("a setting whose value is plain words stays: %s", (text) => {
  expect(redact(text)).toBe(text);
});

test.each([
  ["STRIPE_KEY", "aB3xY7kQ9mZ2aB3x"],
  ["MAPS_KEY", "3f786850e387550fdab836ed"],
  ["MAPS_KEY", "123e4567-e89b-12d3-a456-426614174000"],
  ["MAPS_KEY", "qzjxkvbwpmfhgtrdlcnsyaeiou"],
  ["SORT_KEY", "aB3xY7kQ9mZ2aB3x"],
  ["DB_PASSWORD", "correct_horse"],
  ["SECRET_KEY", "change-me-please"],
  ["OPENAI_API_KEY", "plainwords"],
  ["DEPLOY_TOKEN", "plain_words"],
])("the value of %s is redacted if it is %s", (name, value) => {
  expect(redact(`${name}=${value} run`)).toBe(`${name}=[redacted] run`);
});

test("a word is not taken for a secret because a setting in the environment has it as its value", () => {
  vi.stubEnv("SORT_KEY", "created_at");
  vi.stubEnv("MAPS_KEY", "aB3xY7kQ9mZ2");
  expect(redact("Sort by created_at, with aB3xY7kQ9mZ2")).toBe("Sort by created_at, with [redacted]");
});
