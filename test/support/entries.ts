import { packagePath } from "../../cli/paths.ts";
import tsconfig from "../../tsconfig.json" with { type: "json" };

/** Has vitest take the package's entries from the source, as tsconfig.json does. */
export const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [path]]) => ({
  find: new RegExp(`^${name}$`),
  replacement: packagePath(path),
}));
