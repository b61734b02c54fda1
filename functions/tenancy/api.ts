import { defineApi, runtime } from "lull";
import { isTerminating, namespacedKind } from "lull/kinds";
import {
  ageColumn,
  enumOf,
  int32,
  type ObjectOf,
  openObject,
  optionalFields,
  readyColumn,
  reasonColumn,
  rolloutSchema,
  type Static,
  selectorSchema,
  statusSchema,
  Type,
  textMap,
  turnsSchema,
} from "lull/schema";

/** The ServiceAccount in a Controller's namespace that lull impersonates for that Controller. */
export const APPLIER = "lull-applier";

export const FIELD_MANAGER = runtime.identityOf("tenancy");

export const FAILURES = [
  "Invalid",
  "SourceError",
  "RenderFailed",
  "Forbidden",
  "Conflict",
  "TakeoverHeld",
  "ApplyFailed",
  "HookFailed",
  "NamespaceMissing",
] as const;
export type FailureState = (typeof FAILURES)[number];
/** A release's state as the status shows it. */
export type ReportedState = FailureState | "Progressing" | "Applied" | "Removing" | "Contested";

const text = Type.String();
const described = (description: string) => Type.String({ description });
const policy = (description: string) => Type.Optional(enumOf(["Delete", "Orphan"], { description }));

const secretRef = Type.Object(
  { name: Type.String({ description: "The Secret's name." }) },
  { description: "A Secret beside the Controller, with username and password or .dockerconfigjson, and maybe ca.crt." },
);

const valuesReference = Type.Object({
  kind: enumOf(["Secret", "ConfigMap"], { description: "The kind of the object." }),
  name: Type.String({ description: "The name of the object, which is beside the Controller." }),
  key: Type.Optional(Type.String({ description: "The key that has the values. values.yaml, unless given." })),
  targetPath: Type.Optional(Type.String({ description: "Sets this one value, such as a.b[0].c, to the key's text." })),
  optional: Type.Optional(Type.Boolean({ description: "True skips the entry if the object or its key is missing." })),
});

const source = Type.Object(
  {
    configMap: Type.Optional(
      Type.Object(
        { name: described("The ConfigMap's name.") },
        {
          description:
            "A ConfigMap beside the Controller, with the key chart.tgz, or a key for each file with __ for /.",
        },
      ),
    ),
    repository: Type.Optional(
      Type.Object(
        {
          url: described("The repository's URL, which must lie under one in LULL_CHART_REPOSITORIES."),
          version: described("The chart's exact version. A range is refused."),
          secretRef: Type.Optional(secretRef),
        },
        { description: "A Helm repository, or an oci:// registry, to pull the chart from." },
      ),
    ),
  },
  { description: "Where the chart is. Without it, the directory chartName under CHART_HOME." },
);

const chart = Type.Object({
  chartName: described("The chart's name: its folder under CHART_HOME, or its name in a repository."),
  releaseName: Type.Optional(
    Type.String({ description: "The release's name. The tenancy's namespace, unless given." }),
  ),
  settings: Type.Optional(
    Type.Array(
      Type.Object({
        key: described("The value's path, such as image.tag. An empty key is ignored."),
        value: described("The value, as text. Helm's syntax holds: {a,b} is a list, and \\, is a comma."),
      }),
      {
        description: "Each is a --set-string. They override values.",
      },
    ),
  ),
  values: Type.Optional(openObject({ description: "The chart's values, as in a values.yaml." })),
  valuesFrom: Type.Optional(
    Type.Array(valuesReference, { description: "Further values. They merge in order, and values overrides them." }),
  ),
  source: Type.Optional(source),
  crds: Type.Optional(
    enumOf(["Skip", "Create", "CreateReplace"], {
      description: "What to do with the chart's crds folder. Skip, unless given. CRDs are never deleted.",
    }),
  ),
  namespacePolicy: Type.Optional(
    enumOf(["Override", "Preserve"], {
      description: "Preserve leaves each object in the namespace that its template names. Override, unless given.",
    }),
  ),
  dependsOn: Type.Optional(
    Type.Array(text, { description: "Release names in the same tenancy that must be ready before each new revision." }),
  ),
  deletionPolicy: policy("What removing this entry, or the Controller, does to the release. Delete, unless given."),
});

const tenancy = Type.Object({
  namespace: described("The tenancy's namespace. Entries with the same one merge."),
  createNamespace: Type.Optional(Type.Boolean({ description: "False waits for the namespace. True, unless given." })),
  suspend: Type.Optional(Type.Boolean({ description: "True stops every write to the tenancy. Its status goes on." })),
  charts: Type.Optional(Type.Array(chart, { description: "Its own charts, and what it changes in spec.charts." })),
});

const chartMessage = Type.Object({
  chartName: described("The chart's name, or chart(release) if the entry has a releaseName."),
  settingMap: textMap({ description: "The entry's settings, by key." }),
  errorMessage: Type.Optional(described("Why the release has failed, or why its removal waits.")),
  warnings: Type.Optional(Type.Array(text, { description: "What may not be as intended, but stops nothing." })),
  revision: Type.Optional(int32({ description: "The number of the release's last stored render." })),
  chartVersion: Type.Optional(Type.String({ description: "The version of the chart that gave this revision." })),
  outdated: Type.Optional(Type.Boolean({ description: "Its chart or values ask for a revision that it lacks." })),
  heldBecause: Type.Optional(Type.String({ description: "Why that revision has to wait." })),
  target: Type.Optional(Type.String({ description: "A hash of the chart and values that a rollout brings it to." })),
  state: Type.Optional(
    enumOf<ReportedState>(["Progressing", "Applied", "Removing", ...FAILURES, "Contested"], {
      description: "Progressing, Applied or Removing, or else the kind of failure that errorMessage explains.",
    }),
  ),
  chartMissing: Type.Optional(Type.Boolean({ description: "Its source has no such chart." })),
  deletionPolicy: policy("Orphan, once the release's record has it. From then on the entry can be removed."),
  otherNamespaces: Type.Optional(Type.Array(text, { description: "Where it has objects, beside the tenancy." })),
  waitsFor: Type.Optional(Type.Array(text, { description: "The releases whose objects it waits to adopt." })),
  changedIn: Type.Optional(
    Type.Integer({ description: "The generation that added it, until it is rendered, or that removed it." }),
  ),
});
const otherNamespace = Type.Optional(Type.String({ description: "Its namespace, if that is not the tenancy's." }));
const workloadStatus = Type.Object({
  replicationControllerName: described("The workload's name."),
  namespace: otherNamespace,
  apiVersion: described("The workload's API version."),
  kind: described("Deployment, StatefulSet or DaemonSet."),
  ready: described("Its ready and wanted Pods, such as 2/3, or a DaemonSet's counts. Empty until the release has it."),
});
const podStatus = Type.Object({
  podName: described("The Pod's name."),
  namespace: otherNamespace,
  phase: described("The Pod's phase. If a container is not ready: why it last stopped, or Unavailable for Running."),
});
const staging = optionalFields(
  {
    started: Type.Boolean({ description: "It has been upgraded, and has not been ready since." }),
    excused: Type.Boolean({ description: "Its namespace takes no writes, so the rollout passes it over." }),
    ticket: Type.String({ description: "The ticket of the turn that lull has acted on." }),
    spent: Type.Boolean({ description: "That turn has ended, and a further upgrade needs a new one." }),
  },
  { description: "Where the tenancy stands in a staged rollout." },
);
const tenancyStatus = Type.Object({
  namespace: described("The tenancy's namespace."),
  ready: Type.Optional(Type.Boolean({ description: "Each release is Applied, and each workload has rolled out." })),
  state: Type.Optional(
    enumOf(["NamespaceMissing", "Invalid"], {
      description: "Set if the namespace is missing and lull will not create it, or no tenancy may use its name.",
    }),
  ),
  message: Type.Optional(Type.String({ description: "Why a workload is not ready, or the namespace is invalid." })),
  workloadFailed: Type.Optional(Type.Boolean({ description: "Waiting is unlikely to make that workload ready." })),
  ownsNamespace: Type.Optional(
    Type.Boolean({ description: "Whether this Controller created the namespace, and no Environment claims it." }),
  ),
  holdsOrphans: Type.Optional(Type.Boolean({ description: "A release was orphaned here, so the namespace stays." })),
  selected: Type.Optional(
    Type.Boolean({ description: "True if only namespaceSelector makes it a tenancy, and false once that has ended." }),
  ),
  suspended: Type.Optional(Type.Boolean({ description: "The spec suspends it." })),
  staging: Type.Optional(staging),
  truncated: Type.Optional(
    Type.Boolean({ description: "The entry was too large, and has lost Pods, workloads or settings." }),
  ),
  chartMessages: Type.Array(chartMessage, { description: "The tenancy's releases." }),
  replicationControllerStatus: Type.Array(workloadStatus, {
    description: "The releases' Deployments, StatefulSets and DaemonSets.",
  }),
  podStatus: Type.Array(podStatus, { description: "The Pods of those workloads." }),
});

const schema = Type.Object(
  {
    spec: Type.Optional(
      Type.Object(
        {
          tenancies: Type.Optional(
            Type.Array(tenancy, { description: "The namespaces, each with its charts. [] removes them all." }),
          ),
          namespaceSelector: Type.Optional(
            selectorSchema({
              description: "Existing namespaces that are tenancies too. They are never created or deleted.",
            }),
          ),
          charts: Type.Optional(Type.Array(chart, { description: "Charts for every tenancy." })),
          rollout: Type.Optional(rolloutSchema),
          deletionPolicy: policy("What deleting the Controller does to its releases. Delete, unless given."),
          namespaceDeletionPolicy: policy(
            "What removing a tenancy does to a namespace that it made. Orphan, unless given.",
          ),
          adoptExisting: Type.Optional(
            Type.Boolean({
              description: "Take over objects that no Controller holds, and Helm releases of the same name and chart.",
            }),
          ),
        },
        { description: "The namespaces that are tenancies, and the charts that each one gets." },
      ),
    ),
    status: Type.Optional(
      statusSchema({
        cursor: described("Where a check of all tenancies goes on in the next pass. Only lull reads it."),
        tenancyCount: int32({ description: "How many tenancies the spec lists or selects." }),
        updatedCount: int32({ description: "How many of them have applied the present charts and values." }),
        rollout: turnsSchema,
        updatedTenancies: Type.Array(tenancyStatus, {
          description: "Each tenancy's releases, workloads and Pods, by namespace.",
        }),
      }),
    ),
  },
  {
    description:
      "A Controller installs Helm charts in tenants' namespaces, and upgrades, repairs and prunes their objects.",
  },
);

export type ChartSpec = Static<typeof chart>;
export type TenancySpec = Static<typeof tenancy>;
export type CrdPolicy = NonNullable<ChartSpec["crds"]>;
export type ValuesReference = Static<typeof valuesReference>;
export type ChartMessage = Static<typeof chartMessage>;
export type PodStatus = Static<typeof podStatus>;
export type TenancyStatus = Static<typeof tenancyStatus>;

export type Controller = ObjectOf<typeof schema>;
export const Controller = defineApi(namespacedKind("multitenancy.dev/v1alpha1", "Controller", "controllers"), {
  schema,
  columns: [
    readyColumn,
    reasonColumn,
    { name: "Tenancies", type: "integer", jsonPath: ".status.tenancyCount" },
    { name: "Updated", type: "integer", jsonPath: ".status.updatedCount" },
    ageColumn,
  ],
});

export function applierOf({ metadata }: Controller): string {
  return `system:serviceaccount:${metadata.namespace}:${APPLIER}`;
}

export function generationOf({ metadata }: Controller): number {
  return metadata.generation ?? 0;
}

/** Says whether a terminating Controller leaves all its releases in place. */
export function orphansAll(root: Controller): boolean {
  return isTerminating(root) && (root.spec?.deletionPolicy ?? "Delete") !== "Delete";
}

/** Lists the namespaces in which a tenancy's releases have objects, beside its own. */
export function otherNamespacesIn({ chartMessages }: TenancyStatus): string[] {
  return chartMessages.flatMap(({ otherNamespaces = [] }) => otherNamespaces);
}

/** Gives the stored status entries, by namespace. The former operator may have left a list out. */
export function entriesOf({ status }: Controller): Map<string, TenancyStatus> {
  return new Map(
    status?.updatedTenancies?.map((entry) => [entry.namespace, { ...entry, chartMessages: entry.chartMessages ?? [] }]),
  );
}
