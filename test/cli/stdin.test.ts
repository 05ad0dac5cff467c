import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { argumentOrStdin } from "../../src/cli/stdin.js";

const read = (...chunks) => argumentOrStdin("-", "intent", Readable.from(chunks));

test("text on stdin loses its byte order mark and its carriage returns", async () => {
  const bytes = Buffer.from("\ufeffGröße\r\n\r\nprüfen\r\n");
  expect(await read(bytes.subarray(0, 6), bytes.subarray(6))).toBe("Größe\n\nprüfen");
  expect(await read(Buffer.from("\ufeffGröße\r\n", "utf16le"))).toBe("Größe");
});

test("input that is empty, binary or endless is refused", async () => {
  await expect(read(" \n")).rejects.toThrow("The intent on stdin is empty.");
  await expect(read(Buffer.from([0xc3, 0x28]))).rejects.toThrow("is not text");
  const endless = new Readable({ read: () => endless.push("y\n".repeat(10_000)) });
  await expect(argumentOrStdin("-", "intent", endless)).rejects.toThrow("is too long");
});
