import type { Plugin } from "esbuild";

/* Most of a cold start would go to code that lull's packages import and lull never runs. */

interface Cut {
  /** The files whose import is replaced. */
  importer: RegExp;
  path: string;
  /** What `module.exports` is instead. */
  exports: string;
}

const KUBE_CONFIG = /client-node\/dist\/(config|\w+_auth)\.js$/;
const RARE_IMPORTERS = new RegExp(`${KUBE_CONFIG.source}|repository/request\\.ts$`);

/** These serve proxies and login methods that a pod seldom has. They move to a file of their own. */
const RARE: Record<string, string[]> = {
  "socks-proxy-agent": ["SocksProxyAgent"],
  hpagent: ["HttpProxyAgent", "HttpsProxyAgent"],
  "jsonpath-plus": ["JSONPath"],
  "openid-client": ["discovery", "refreshTokenGrant"],
};

const MIME_TYPES = {
  "application/json": { charset: "UTF-8", extensions: ["json"] },
  "application/octet-stream": { extensions: ["bin"] },
  "text/html": { extensions: ["html"] },
  "text/plain": { extensions: ["txt"] },
};

/** Replaces each import with a function that names it if it is ever called. */
function unused(importer: RegExp, ...paths: string[]): Cut[] {
  const stub = (path: string): string => `function () { throw new Error("scripts/trim.ts left ${path} out"); }`;
  return paths.map((path) => ({ importer, path, exports: stub(path) }));
}

const CUTS: Cut[] = [
  // The generated API clients.
  ...unused(KUBE_CONFIG, "./gen/index.js", "node-fetch"),
  // Bodies are read as bytes, and answers are JSON or text.
  ...unused(/\/(body-parser|raw-body)\//, "iconv-lite", "./lib/types/json", "./lib/types/urlencoded"),
  { importer: /\/mime-types\//, path: "mime-db", exports: JSON.stringify(MIME_TYPES) },
  // Deprecation warnings, which take a stack trace for each package as it loads.
  {
    importer: /\/node_modules\//,
    path: "depd",
    exports: "() => Object.assign(() => {}, { function: (f) => f, property() {} })",
  },
  // Their own logging, which opens standard error to see whether it has colours.
  { importer: /\/(express|router|body-parser|finalhandler)\//, path: "debug", exports: "() => () => {}" },
  // Files, cookies, nested queries and content negotiation.
  ...unused(
    /\/express\//,
    "send",
    "serve-static",
    "content-disposition",
    "cookie",
    "cookie-signature",
    "qs",
    "accepts",
  ),
  // All but counters, gauges and histograms.
  ...unused(/\/prom-client\//, "./lib/summary", "./lib/defaultMetrics"),
  ...unused(/\/prom-client\//, "./lib/pushgateway", "./lib/cluster", "./lib/metricAggregators"),
  // Logs go to standard output alone, and hold nothing to redact.
  ...unused(/\/pino\//, "./transport", "./lib/transport", "./lib/multistream", "@pinojs/redact"),
  // The SDK's own parsing of bodies.
  ...unused(/\/cloudevents\//, "json-bigint"),
];

/** The entry of `dist/rare.cjs`, which holds the rare imports. */
export const RARE_ENTRY: string = Object.entries(RARE)
  .map(([path, names]) => `export { ${names.join(", ")} } from "${path}";`)
  .join("\n");

const applied = new Set<Cut>();

/** Lists the cuts that matched no import in any build so far, as happens when a package changes. */
export function idleCuts(): string[] {
  return CUTS.filter((cut) => !applied.has(cut)).map(({ path }) => path);
}

export function trim(): Plugin {
  const lazy = Object.entries(RARE).map(([path, names]): Cut => {
    const getters = names.map((name) => `get ${name}() { return require("../rare.cjs").${name}; }`);
    return { importer: RARE_IMPORTERS, path, exports: `{ ${getters.join(", ")} }` };
  });
  const cuts = [...CUTS, ...lazy];
  return {
    name: "trim",
    setup(build) {
      build.onResolve({ filter: /./, namespace: "trimmed" }, ({ path }) => ({ path, external: true }));
      build.onResolve({ filter: new RegExp(`^(${cuts.map(({ path }) => path).join("|")})$`) }, ({ path, importer }) => {
        const cut = cuts.find((each) => each.path === path && each.importer.test(importer));
        if (cut) applied.add(cut);
        return cut && { path, namespace: "trimmed", pluginData: cut.exports };
      });
      build.onLoad({ filter: /./, namespace: "trimmed" }, ({ pluginData }) => ({
        contents: `module.exports = ${pluginData};`,
      }));
    },
  };
}
