import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { packagePath } from "../cli/paths.ts";
import { scratchFolder } from "../test/support/lull.ts";

const REFUSED = {
  "shared/util/a.ts": "../kube/objects.ts",
  "shared/kube/a.ts": "../api/writes.ts",
  "shared/api/a.ts": "../reconcile/loop.ts",
  "shared/api/b.ts": "../index.ts",
  "shared/reconcile/a.ts": "../knative/alarms.ts",
  "shared/knative/a.ts": "../server/app.ts",
  "shared/server/admission/a.ts": "../../../functions/sites/api.ts",
  "shared/server/a.ts": "../../cli/paths.ts",
  "functions/one/a.ts": "../two/api.ts",
  "functions/one/b.ts": "../../shared/kube/rest.ts",
  "functions/one/c.ts": "../../shared/index.ts",
  "functions/one/d.ts": "lull/testing",
  "shared/api/c.ts": "lull/kinds",
  "functions/one/root/a.ts": "../../two/api.ts",
};
const ALLOWED = {
  "shared/server/admission/ok.ts": "../../knative/send.ts",
  "functions/one/ok.ts": "lull",
  "functions/one/root/ok.ts": "lull/kinds",
  "functions/one/root/sibling.ts": "../other/api.ts",
};

it("has the linter refuse each import that crosses a layer the wrong way, and no other", () => {
  const cwd = scratchFolder();
  cpSync(packagePath("biome.json"), join(cwd, "biome.json"));
  for (const [file, imported] of Object.entries({ ...REFUSED, ...ALLOWED })) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), `export { a } from "${imported}";\n`);
  }
  const args = ["lint", "--vcs-enabled=false", "--reporter=github"];
  const { stdout } = spawnSync(packagePath("node_modules/.bin/biome"), args, { cwd, encoding: "utf8" });

  const refused = [...stdout.matchAll(/noRestrictedImports,file=\S*?((?:shared|functions)\/[^,]+)/g)];
  expect(refused.map(([, file]) => file).sort()).toEqual(Object.keys(REFUSED).sort());
});
