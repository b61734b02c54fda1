import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { packagePath } from "../../../cli/paths.ts";
import { apiReference, REFERENCE_PATH } from "../../../scripts/api/reference.ts";
import { entries, signaturesOf } from "../../../scripts/api/surface.ts";
import { run } from "../../support/lull.ts";

const all = entries();

it("keeps the package's surface; after an addition, run vitest with --update", async () => {
  const names = [...all].map(
    ([entry, exports]) =>
      `// ${entry}\n${exports
        .map(({ name }) => name)
        .sort()
        .join("\n")}`,
  );
  const text = [...names, "// declarations", ...signaturesOf([...all.values()].flat())].join("\n\n");
  await expect(`${text}\n`).toMatchFileSnapshot("surface.snap");
});

it("has a comment for every symbol, and a reference that shows it", () => {
  expect([...all.values()].flat().filter(({ comment }) => !comment)).toEqual([]);
  expect(readFileSync(packagePath(REFERENCE_PATH), "utf8"), "run npm run generate").toBe(apiReference());
});

it.each(["lull", "lull/kinds", "lull/schema"])("gives Node the values of %s, and no others", async (entry) => {
  const script = `console.log(JSON.stringify(Object.keys(await import("${entry}"))))`;
  const { stdout } = await run(process.execPath, ["--input-type=module", "-e", script], { cwd: packagePath("") });
  const values = all.get(entry)?.filter(({ isType }) => !isType);
  expect(JSON.parse(stdout)).toEqual(values?.map(({ name }) => name).sort());
});
