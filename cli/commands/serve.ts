import { Command } from "commander";
import { ADMISSION } from "../../shared/server/admission/names.ts";
import { loadBundle } from "../bundle.ts";
import { packagePath } from "../paths.ts";
import type { ProjectBuild } from "../project/build.ts";
import { FUNCTIONS, functionNamed } from "../registry.ts";

/** The launcher starts a function that is built before this is loaded. Only a project's is left to start here. */
export function serveCommand(project?: ProjectBuild): Command {
  return new Command("serve")
    .description("run one function; reads PORT, HOST, KUBECONFIG and K_SINK")
    .argument("<function>", [...FUNCTIONS.map(({ name }) => name), ADMISSION].join(", "))
    .action(async (given: string) => {
      const name = given === ADMISSION ? given : functionNamed(given).name;
      if (!project) throw new Error(`${name} is not built: run npm run build`);
      await project.writeServers();
      await loadBundle(packagePath(`dist/serve/${name}.js`)).main();
    });
}
