import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { packagePath } from "../../cli/paths.ts";
import tsconfig from "../../tsconfig.json";

/* Reads what the package exports from its entries, and from the declaration files in `lib/types`. */

export interface Export {
  name: string;
  /** The source file or the package that defines it. */
  from: string;
  isType: boolean;
  comment: string;
}

const COMMENT = String.raw`(?:/\*\*((?:(?!\*/)[^])*)\*/\s*)?`;
/** A declaration runs to the next line that starts with a letter or a comment. */
const DECLARATION = new RegExp(
  String.raw`^${COMMENT}^((?:export )?(?:declare )?(?:function|const|class|interface|type) (\w+)[^]*?)\n(?=[a-z/]|$(?!\n))`,
  "gm",
);

const read = (path: string): string => readFileSync(packagePath(path), "utf8");
const typesOf = (source: string): string => read(`lib/types/${source.replace(/\.ts$/, ".d.ts")}`);
const pathFrom = (file: string, specifier: string): string =>
  specifier.startsWith(".") ? join(dirname(file), specifier) : specifier;
const proseOf = (comment = ""): string => comment.replace(/\s*\n\s*\*?/g, "").trim();

/** Gives each entry's exports. The members of a namespace come as an entry of their own, such as `lull: util`. */
export function entries(): Map<string, Export[]> {
  const files = Object.entries(tsconfig.compilerOptions.paths).map(
    ([name, [path = ""]]) => [name, join(path)] as const,
  );
  return new Map(
    files.flatMap(([entry, file]) => {
      const all = exportsOf(file);
      const namespaces = all.filter(({ from }) => from.includes("/namespaces/"));
      return [
        [entry, all] as const,
        ...namespaces.map(({ name, from }) => [`${entry}: ${name}`, exportsOf(from)] as const),
      ];
    }),
  );
}

function exportsOf(file: string): Export[] {
  const statements = read(file).matchAll(
    new RegExp(`${COMMENT}export (type )?(?:\\* as (\\w+)|\\{([^]*?)\\}) from "(.+)"`, "g"),
  );
  return [...statements].flatMap(([, comment, allTypes, namespace, list = "", specifier = ""]) => {
    const from = pathFrom(file, specifier);
    if (namespace) return [{ name: namespace, from, isType: false, comment: proseOf(comment) }];
    return [...list.matchAll(new RegExp(`${COMMENT}(type )?(\\w+)`, "g"))].map(([, own, type, name = ""]) => {
      const declared = from.endsWith(".ts") ? declarationsOf(from, name).find((each) => each.comment) : undefined;
      return { name, from, isType: Boolean(allTypes ?? type), comment: proseOf(own) || (declared?.comment ?? "") };
    });
  });
}

function declarationsOf(file: string, name: string): { comment: string; code: string }[] {
  return [...typesOf(file).matchAll(DECLARATION)]
    .filter((match) => match[3] === name)
    .map(([, comment, code = ""]) => ({ comment: proseOf(comment), code: code.replace(/ *\/\*\*.*?\*\/\n?/gs, "") }));
}

/** Gives the declarations of these exports, and of every type that they rest on, without comments. */
export function signaturesOf(exports: Pick<Export, "name" | "from">[]): string[] {
  const found = new Map<string, string[]>();
  const visit = (name: string, from: string): void => {
    if (!from.endsWith(".ts") || found.has(`${from} ${name}`)) return;
    const codes = declarationsOf(from, name).map(({ code }) => code);
    found.set(`${from} ${name}`, codes);
    const imports = [...typesOf(from).matchAll(/^import (?:type )?\{(.*)\} from "(.+)"/gm)];
    for (const word of new Set(codes.join().match(/\b[A-Z]\w+|(?<=typeof )\w+/g))) {
      const specifier = imports.find(([, names]) => names?.match(/\w+/g)?.includes(word))?.[2];
      visit(word, specifier ? pathFrom(from, specifier) : from);
    }
  };
  for (const { name, from } of exports) visit(name, from);
  return [...found.values()]
    .flat()
    .map((code) => code.replace(/^(export )?(declare )?/, ""))
    .sort();
}
