import "../support/no-downloads.ts";
import { readdirSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { Report } from "./report.ts";

/* Runs every `NAME.bench.ts` in this folder, or those named: `npm run bench -- start-up`. */

const SUFFIX = ".bench.ts";
const all = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !all.includes(name));
if (unknown) {
  console.error(`there is no benchmark ${unknown}: choose from ${all.join(", ")}`);
  process.exit(1);
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
const report = new Report();
for (const name of asked.length > 0 ? asked : all) {
  const { default: run } = await import(`./${name}${SUFFIX}`);
  console.log(`\n${name}`);
  await run(report);
}
console.log(`\n${report.misses} limits missed`);
process.exit(0);
