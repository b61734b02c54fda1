import { Command } from "commander";
import { ADMISSION } from "../../shared/server/admission/names.ts";
import { FUNCTIONS, functionNamed } from "../registry.ts";

/** The launcher starts a function before this is loaded. What is left here is the help, and the errors. */
export function serveCommand(): Command {
  return new Command("serve")
    .description("run one function; reads PORT, HOST, KUBECONFIG and K_SINK")
    .argument("<function>", [...FUNCTIONS.map(({ name }) => name), ADMISSION].join(", "))
    .action((name: string) => {
      throw new Error(`${name === ADMISSION ? name : functionNamed(name).name} is not built: run npm run build`);
    });
}
