import { readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import * as yaml from "js-yaml";
import { messageOf } from "../../util/errors.ts";
import { isRecord } from "../../util/values.ts";

/* Reads one kubeconfig file as kubectl does. No message quotes a value, since it may be a credential. */

/** Checks one field's value, and returns it. `folder` is that of the file. */
type Field<T> = (value: unknown, where: string, folder: string) => T;

function expecting<T>(what: string, fits: (value: unknown) => value is T): (value: unknown, where: string) => T {
  return (value, where) => {
    if (fits(value)) return value;
    throw new Error(`${where} is not ${what}`);
  };
}

const text = expecting("text", (value) => typeof value === "string");
const flag = expecting("true or false", (value) => typeof value === "boolean");
const list = expecting("a list", (value): value is unknown[] => Array.isArray(value));
const map = expecting("a map", isRecord);
const anything: Field<unknown> = (value) => value;
const path: Field<string> = (value, where, folder) => resolve(folder, text(value, where));

/** A bare name is looked up on the PATH. */
const command: Field<string> = (value, where, folder) =>
  basename(text(value, where)) === value ? text(value, where) : path(value, where, folder);

function listOf<T>(item: Field<T>): Field<T[]> {
  return (value, where, folder) => list(value, where).map((each, i) => item(each, `${where}[${i}]`, folder));
}

function mapOf<T>(item: Field<T>): Field<Record<string, T>> {
  return (value, where, folder) =>
    Object.fromEntries(Object.entries(map(value, where)).map(([key, each]) => [key, item(each, where, folder)]));
}

/** Keeps the known fields. One that is null or empty text counts as absent. */
function fields<T>(known: { [K in keyof T]: Field<T[K]> }): Field<Partial<T>> {
  return (value, where, folder) => {
    const given = map(value, where || "its content");
    const read = Object.entries<Field<unknown>>(known).flatMap(([key, field]) =>
      (given[key] ?? "") === "" ? [] : [[key, field(given[key], where ? `${where}.${key}` : key, folder)]],
    );
    return Object.fromEntries(read);
  };
}

/** Reads a list of `{name, KEY}` into a map by name. */
function named<T>(key: string, body: Field<T>): Field<Map<string, T>> {
  return (value, where, folder) => {
    const entries = new Map<string, T>();
    for (const [i, entry] of listOf(map)(value, where, folder).entries()) {
      const name = text(entry.name ?? "", `${where}[${i}].name`);
      if (entries.has(name)) throw new Error(`${where} has the name ${JSON.stringify(name)} twice`);
      entries.set(name, body(entry[key] ?? {}, `${where}[${i}].${key}`, folder));
    }
    return entries;
  };
}

const cluster = fields({
  server: text,
  "tls-server-name": text,
  "insecure-skip-tls-verify": flag,
  "certificate-authority": path,
  "certificate-authority-data": text,
  "proxy-url": text,
  "disable-compression": flag,
  extensions: listOf(fields({ name: text, extension: anything })),
});

const exec = fields({
  apiVersion: text,
  command,
  args: listOf(text),
  env: listOf(fields({ name: text, value: text })),
  installHint: text,
  provideClusterInfo: flag,
  interactiveMode: text,
});

const user = fields({
  "client-certificate": path,
  "client-certificate-data": text,
  "client-key": path,
  "client-key-data": text,
  token: text,
  tokenFile: path,
  username: text,
  password: text,
  as: text,
  "as-uid": text,
  "as-groups": listOf(text),
  "as-user-extra": mapOf(listOf(text)),
  "auth-provider": fields({ name: text, config: map }),
  exec,
});

const file = fields({
  kind: expecting("Config", (value) => value === "Config"),
  "current-context": text,
  clusters: named("cluster", cluster),
  users: named("user", user),
  contexts: named("context", fields({ cluster: text, user: text, namespace: text })),
});

/** These have the file's own field names. Every path in them is absolute. */
export type ClusterEntry = ReturnType<typeof cluster>;
export type UserEntry = ReturnType<typeof user>;
export type ExecEntry = ReturnType<typeof exec>;
export type ConfigFile = ReturnType<typeof file>;

/** Throws an error whose `cause` is the original one. */
export function readConfigFile(location: string): ConfigFile {
  try {
    const content = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(location));
    return file(parse(content) ?? {}, "", dirname(location));
  } catch (cause) {
    // The parser's own message quotes the file.
    const fault =
      cause instanceof yaml.YAMLException ? `it is not YAML, at line ${cause.mark.line + 1}` : messageOf(cause);
    throw new Error(`cannot read the kubeconfig ${location}: ${fault}`, { cause });
  }
}

/** kubectl takes the first document, the last of a repeated key, a date as text, and YAML 1.1's `yes` and `no`. */
function parse(content: string): unknown {
  const [yes, no] = [/^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/, /^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/];
  const implicit = [
    new yaml.Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (word) => word === "<<" }),
    new yaml.Type("tag:yaml.org,2002:bool", {
      kind: "scalar",
      resolve: (word) => yes.test(word) || no.test(word),
      construct: (word) => yes.test(word),
    }),
  ];
  return yaml.loadAll(content, null, { schema: yaml.CORE_SCHEMA.extend({ implicit }), json: true })[0];
}
