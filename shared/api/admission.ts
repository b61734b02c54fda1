import { type Kind, type Obj, sameKind } from "../kube/objects.ts";
import type { Selector } from "../kube/selectors.ts";
import { sameJson } from "../util/values.ts";
import type { Context } from "./context.ts";
import type { FunctionDef, RbacRule } from "./define.ts";
import type { Root } from "./root.ts";
import { isSelected, selectsAll, withoutUnselected } from "./selection.ts";
import type { Settings } from "./settings.ts";

export type Operation = "CREATE" | "UPDATE" | "DELETE";

export interface Verdict {
  /** Each error starts with the field's path. Any error refuses the request. */
  errors: string[];
  warnings?: string[];
}

/** An admission rule. It writes nothing, and is not asked about an update that leaves a custom kind's spec alone. */
export interface AdmissionRule<T = Obj> {
  kind: Kind<T>;
  on: Operation[];
  /** Lets requests through while admission is down. */
  failOpen?: boolean;
  /** Limits the rule to objects with these labels. */
  selector?: Selector;
  /** What the rule reads. */
  rbac?: (RbacRule & { namespace?: string })[];
  mutate?(object: T, ctx: Context): Promise<T>;
  validate?(change: { object?: T; old?: T }, ctx: Context): Promise<Verdict>;
}

/** What admission does for a root beyond refusing the errors of its `validate`. */
export interface RootAdmission<T extends Obj> extends Pick<AdmissionRule, "failOpen" | "rbac"> {
  /** Replaces the root's `validate` at admission, to refuse errors that a pass can work around. */
  validate?(root: T, settings: Settings): string[];
  /** Lets an update keep the errors that are already stored, so that an invalid root can be mended step by step. */
  allowsStoredErrors?: boolean;
  /** Fills in a spec's defaults. An update is always allowed if it only adds or drops what a create would fill in. */
  defaults?(root: T, isUpdate: boolean): T["spec"];
  /** Lists the errors that only the rest of the cluster can show. It runs only for a valid spec. */
  check?(root: T, old: T | undefined, ctx: Context): Promise<string[]>;
  /** Lists the reasons why a root may not be deleted. */
  checkDelete?(root: T, ctx: Context): Promise<string[]>;
  /** Lists what the user should know, such as the names that match nothing. It runs only for a valid spec. */
  warnings?(root: T, ctx: Context): string[] | Promise<string[]>;
}

/** Declares an admission rule. TypeScript checks here that its parts fit its kind. */
export function defineRule<T extends Obj>(rule: AdmissionRule<T>): AdmissionRule {
  return rule;
}

/** Lists a function's admission rules: for each root, the one derived from `validate` and then those it declares. */
export function admissionRulesOf({ roots }: FunctionDef): AdmissionRule[] {
  return roots.flatMap((root) => {
    const { kind, validate, admission = validate && !kind.selector && {}, admissionRules = [] } = root;
    const rules = [...(admission ? [rootRule(kind, { validate, ...admission })] : []), ...admissionRules];
    return rules.map((rule) => forSelected(root, rule));
  });
}

/**
 * Limits a root's rule to LULL_ROOT_SELECTOR. A rule for the root's own kind skips an unselected object, and a delegated
 * one, whose owner it cannot see. A rule for another kind runs as if the unselected roots did not exist.
 */
function forSelected({ kind, delegate }: Root, rule: AdmissionRule): AdmissionRule {
  const { mutate, validate } = rule;
  const contextFor = (object: Obj | undefined, ctx: Context): Context | undefined => {
    if (!object || selectsAll(ctx.settings)) return ctx;
    if (!sameKind(rule.kind, kind)) return { ...ctx, read: withoutUnselected(kind, ctx) };
    return isSelected(object, ctx.settings) && !delegate?.(object) ? ctx : undefined;
  };
  return {
    ...rule,
    mutate:
      mutate &&
      (async (object, ctx) => {
        const limited = contextFor(object, ctx);
        return limited ? mutate(object, limited) : object;
      }),
    validate:
      validate &&
      (async (change, ctx) => {
        const limited = contextFor(change.object ?? change.old, ctx);
        return limited ? validate(change, limited) : { errors: [] };
      }),
  };
}

function rootRule(kind: Kind, admission: RootAdmission<Obj>): AdmissionRule {
  const { failOpen, rbac, validate, allowsStoredErrors, defaults, check, checkDelete, warnings } = admission;
  return {
    kind,
    on: checkDelete ? ["CREATE", "UPDATE", "DELETE"] : ["CREATE", "UPDATE"],
    failOpen,
    rbac,
    mutate:
      defaults && (async (object) => ({ ...object, spec: defaults(object, Boolean(object.metadata.resourceVersion)) })),
    async validate({ object, old }, ctx) {
      if (!object) return { errors: (old && (await checkDelete?.(old, ctx))) ?? [] };
      if (old && defaults && sameJson(defaults(object, false), defaults(old, false))) return { errors: [] };
      const stored = new Set(old && allowsStoredErrors ? validate?.(old, ctx.settings) : []);
      const errors = validate?.(object, ctx.settings).filter((error) => !stored.has(error)) ?? [];
      if (errors.length > 0) return { errors };
      // An update that mends an invalid root step by step gets no warnings, since they may read by its selectors.
      const isValid = stored.size === 0 || validate?.(object, ctx.settings).length === 0;
      const [found = [], advice] = await Promise.all([
        check?.(object, old, ctx),
        isValid ? warnings?.(object, ctx) : undefined,
      ]);
      return { errors: found, warnings: advice };
    },
  };
}
