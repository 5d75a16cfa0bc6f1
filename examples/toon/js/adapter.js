// Usage: node adapter.js encode|decode, from standard input to standard output.
import { readFileSync } from "node:fs";
import { decode, encode } from "@toon-format/toon";

const input = readFileSync(0, "utf8");
const encoding = process.argv[2] === "encode";
try {
  process.stdout.write(encoding ? encode(JSON.parse(input)) : JSON.stringify(decode(input)));
} catch (error) {
  console.error(String(error));
  process.exitCode = 1;
}
