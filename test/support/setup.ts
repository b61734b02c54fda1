import { execFileSync } from "node:child_process";
import { controlPlanePrograms } from "../../cli/dev/programs.ts";

/** End-to-end tests run the built bundles, on programs that are installed once. */
export default async function setup() {
  execFileSync("npm", ["run", "--silent", "build"], { stdio: "inherit" });
  await controlPlanePrograms({ progress: console.log });
}
