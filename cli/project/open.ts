import { pathToFileURL } from "node:url";
import { packagePath } from "../paths.ts";
import type { ProjectBuild } from "./build.ts";
import { readProject } from "./project.ts";

/** Reads a project and its declarations. The bundler is imported only now, since the image has none. */
export async function openProject(dir: string): Promise<ProjectBuild> {
  const project = readProject(dir);
  const lib: typeof import("./build.ts") = await import(pathToFileURL(packagePath("lib/build.js")).href);
  const build = new lib.ProjectBuild(project, project);
  await build.load();
  return build;
}
