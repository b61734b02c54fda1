import { readFileSync, writeSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { plain } from "../../util/terminal.ts";
import { ExecPlugin } from "./exec-plugin.ts";
import type { UserEntry } from "./file.ts";
import { proxyFor } from "./proxy.ts";
import { type ClusterChoice, chooseTarget, type Target } from "./target.ts";

/** Loads the named file, or else `KUBECONFIG`, the user's own file or the pod's ServiceAccount, as kubectl does. */
export function loadKubeConfig(choice: ClusterChoice = {}): ClusterConfig {
  return new ClusterConfig(chooseTarget(choice), choice);
}

/**
 * One cluster and user. KubeConfig sets up TLS, static credentials and auth providers. This adds what it leaves out or
 * does otherwise than kubectl: token files, credential plugins, impersonation and the choice of a proxy.
 */
export class ClusterConfig extends KubeConfig {
  /** The server's URL, with no password and no closing slash. */
  readonly address: string;
  readonly proxy: URL | undefined;
  /** When the credential that was last applied expires, in milliseconds. */
  expiresAt = Number.POSITIVE_INFINITY;
  readonly #choice: ClusterChoice;
  readonly #plugin: ExecPlugin | undefined;

  constructor(
    readonly target: Target,
    choice: ClusterChoice = {},
  ) {
    super();
    const { context: name = "pod", server, cluster, user, namespace } = target;
    this.address = `${server.origin}${server.pathname.replace(/\/$/, "")}`;
    // A pod's HTTPS_PROXY is for the world outside, such as chart repositories.
    this.proxy = target.context === undefined ? undefined : proxyFor(server, cluster["proxy-url"], process.env);
    this.#choice = choice;
    const hasOwnCredential =
      user.token || user.tokenFile || user.username || user["client-certificate"] || user["client-certificate-data"];
    this.#plugin = user.exec && !hasOwnCredential ? ExecPlugin.for(user.exec, cluster) : undefined;
    this.loadFromOptions({
      currentContext: name,
      contexts: [{ name, cluster: name, user: name, namespace }],
      clusters: [
        {
          name,
          server: this.address,
          caFile: cluster["certificate-authority"],
          caData: cluster["certificate-authority-data"],
          tlsServerName: cluster["tls-server-name"],
          // Go lets a SOCKS proxy resolve the server's name, which KubeConfig's agent does only for socks5h.
          proxyUrl: this.proxy?.href.replace(/^socks5:/, "socks5h:"),
          // KubeConfig refuses plain HTTP without it.
          skipTLSVerify: cluster["insecure-skip-tls-verify"] || server.protocol === "http:",
        },
      ],
      users: [
        {
          name,
          certFile: user["client-certificate"],
          certData: user["client-certificate-data"],
          keyFile: user["client-key"],
          keyData: user["client-key-data"],
          token: user.token,
          username: user.username,
          password: user.password ?? "",
          authProvider: user["auth-provider"],
        },
      ],
    });
  }

  override async applyToHTTPSOptions(options: RequestOptions): Promise<void> {
    const { user } = this.target;
    const credential = await this.#plugin?.credential();
    this.expiresAt = credential?.expiresAt ?? this.expiresAt;
    // Go trusts any certificate that the kubeconfig lists, and not only a root.
    Object.assign(options, { allowPartialTrustChain: true, cert: credential?.cert, key: credential?.key });
    await super.applyToHTTPSOptions(options);
    const token = credential?.token ?? tokenInFile(user);
    options.headers = {
      ...options.headers,
      ...(token && { Authorization: `Bearer ${token}` }),
      ...impersonating(user),
    };
  }

  /** Reads the credentials again, after the server refused them. The context and its server must stay the same. */
  renewed(): ClusterConfig {
    this.#plugin?.forget();
    const next = loadKubeConfig({ ...this.#choice, context: this.target.context });
    if (next.address !== this.address) throw new Error(`the kubeconfig no longer names the server ${this.address}`);
    return next;
  }

  /** Names the context and the server on standard error. */
  announce(): void {
    const { context } = this.target;
    const source = context ? `context ${JSON.stringify(context)}` : "the pod's ServiceAccount";
    // To open the console would add milliseconds to a function's start.
    writeSync(2, `${plain(`${source}, server ${this.address}`)}\n`);
  }
}

/** The file comes before `token`, which counts only while the file cannot be read. */
function tokenInFile({ token, tokenFile }: UserEntry): string | undefined {
  if (!tokenFile) return undefined;
  try {
    const text = readFileSync(tokenFile, "utf8").trim();
    if (!text) throw new Error(`the tokenFile ${tokenFile} is empty`);
    return text;
  } catch (error) {
    if (token) return token;
    throw error;
  }
}

function impersonating(user: UserEntry): Record<string, string[]> {
  const escaped = (key: string): string =>
    key.replace(/[^\w.-]/gu, (sign) => Buffer.from(sign).toString("hex").replace(/../g, "%$&"));
  const headers: [string, string | string[] | undefined][] = [
    ["User", user.as],
    ["Uid", user["as-uid"]],
    ["Group", user["as-groups"]],
    ...Object.entries(user["as-user-extra"] ?? {}).map(([key, values]): [string, string[]] => [
      `Extra-${escaped(key)}`,
      values,
    ]),
  ];
  // Node sends each character of a header as one byte, and the server reads UTF-8.
  const bytes = (value: string): string => Buffer.from(value).toString("latin1");
  return Object.fromEntries(
    headers.flatMap(([name, values]) => (values?.length ? [[`Impersonate-${name}`, [values].flat().map(bytes)]] : [])),
  );
}
