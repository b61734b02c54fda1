import type { FunctionDef } from "../../../shared/api/define.ts";
import { withFeatures } from "../../../shared/api/features.ts";
import { FUNCTION_LABEL, identityOf, SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { Settings } from "../../../shared/api/settings.ts";
import { metadataOf, ServiceAccount } from "../../../shared/kube/kinds.ts";
import { keyId, keyOf, type Manifest, nameOf, type Obj } from "../../../shared/kube/objects.ts";
import { objectsOf } from "../../manifests/install.ts";
import { FUNCTIONS } from "../../registry.ts";
import type { Connection } from "../cluster/connect.ts";
import { admit } from "../doctor/check.ts";

/** What an uninstall removes. */
export interface Scope {
  functions: FunctionDef[];
  /** Is set if other functions stay. The objects that functions share are then narrowed, and not removed. */
  shared?: { staying: string[]; before: Manifest[]; after: Manifest[] };
}

/** Compares the install with and without some functions. A function stays while its Service, a Trigger or its account does. */
export async function scopeOf(functions: FunctionDef[], connection: Connection): Promise<Scope> {
  if (functions.length === FUNCTIONS.length) return { functions };
  const { install } = await admit(connection);
  const accounts = await connection.read.list(metadataOf(ServiceAccount), { namespace: SYSTEM_NAMESPACE }, nameOf);
  const isInstalled = ({ name }: FunctionDef): boolean =>
    accounts.includes(identityOf(name)) || install.functions.some((each) => each.name === name);
  const staying = FUNCTIONS.filter((fn) => isInstalled(fn) && !functions.includes(fn));
  if (staying.length === 0) return { functions };

  const sharedBy = (some: FunctionDef[], admission: boolean): Manifest[] => {
    const running = some.map((fn) => withFeatures(fn, new Settings(install.settings)));
    return objectsOf({ ...install, functions: running, admission, monitoring: true }).filter(
      (each) => !functionOf(each),
    );
  };
  const [before, after] = [sharedBy([...staying, ...functions], true), sharedBy(staying, install.admission)];
  return { functions, shared: { staying: staying.map(({ name }) => name), before, after } };
}

/** Whether an object of the install goes. One that functions share goes once none that stays needs it. */
export function isInScope({ functions, shared }: Scope, object: Obj): boolean {
  const owner = functionOf(object);
  if (owner) return functions.length === FUNCTIONS.length || functions.some(({ name }) => name === owner);
  return !shared || (namesakeOf(object, shared.before) !== undefined && !namesakeOf(object, shared.after));
}

export function namesakeOf<T extends Obj>(object: T, objects: Manifest[]): T | undefined {
  return objects.find((each) => keyId(keyOf(each)) === keyId(keyOf(object))) as T | undefined;
}

function functionOf({ metadata }: Obj): string | undefined {
  return metadata.labels?.[FUNCTION_LABEL];
}
