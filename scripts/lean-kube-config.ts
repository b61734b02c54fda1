import type { Plugin } from "esbuild";

/** What KubeConfig imports for API clients that lull never makes. */
const UNUSED = ["./gen/index.js", "node-fetch"];

/** What it imports for proxies and login methods that a pod never has. */
const RARE: Record<string, string[]> = {
  "socks-proxy-agent": ["SocksProxyAgent"],
  hpagent: ["HttpProxyAgent", "HttpsProxyAgent"],
  "jsonpath-plus": ["JSONPath"],
  "openid-client": ["discovery", "refreshTokenGrant"],
};

/** Cuts KubeConfig's imports, which would be most of a cold start: unused ones go, rare ones load on first use. */
export const leanKubeConfig: Plugin = {
  name: "lean-kube-config",
  setup(build) {
    build.onResolve({ filter: /./, namespace: "file" }, ({ path, importer, resolveDir }) =>
      /client-node[\\/]dist[\\/](config|\w+_auth)\.js$/.test(importer) && (UNUSED.includes(path) || path in RARE)
        ? { path, namespace: "lean", pluginData: resolveDir }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace: "lean" }, ({ path, pluginData }) => {
      const getters = (RARE[path] ?? []).map((name) => `get ${name}() { return require("${path}").${name}; }`);
      return { contents: `module.exports = { ${getters.join(", ")} };`, resolveDir: pluginData };
    });
  },
};
