import {
  defineSetting,
  enumOf,
  int32,
  intOrString,
  type ObjectOf,
  optionalFields,
  parseBoolean,
  statusSchema,
  Type,
  textMap,
} from "../../../shared/index.ts";
import { defineKubeGemsApi } from "../api.ts";
import { APPLICATION_LABEL, TENANT_LABEL } from "../labels.ts";
import { resourceList } from "../resources.ts";
import { resolveImage } from "./image.ts";

export const GATEWAYS = defineSetting("LULL_GATEWAYS", "true", parseBoolean);
/** A gateway with this `spec.tenant` needs no Tenant. */
export const NO_TENANT = "notenant";
export const TYPES = ["NodePort", "LoadBalancer"];
/** Says on an IngressClass whether its gateway is shared, for the policy on Ingresses. */
export const SHARED_ANNOTATION = "lull.dev/shared";

const text = Type.String();
const port = Type.Object({
  port: int32(),
  ...optionalFields({ name: text, protocol: text, appProtocol: text, nodePort: int32(), targetPort: intOrString() })
    .properties,
});

const schema = Type.Object({
  spec: Type.Object({
    tenant: text,
    ...optionalFields({
      shared: Type.Boolean({ description: "Lets every namespace use the gateway, and not only its tenant's." }),
      gatewayClassName: Type.String({
        description: "Makes a Gateway of this GatewayClass in place of nginx. An empty value goes back to nginx.",
      }),
      tlsSecretName: Type.String({ description: "A Secret in kubegems-gateway, for the Gateway's HTTPS listener." }),
      type: Type.String({ description: "The Service's type: NodePort or LoadBalancer." }),
      replicas: int32({ description: "Without it, the Deployment keeps its size, and a new one has 1." }),
      ingressClass: text,
      baseDomain: text,
      image: optionalFields({ repository: text, tag: text, pullPolicy: enumOf(["Never", "Always", "IfNotPresent"]) }),
      service: optionalFields({ extraLabels: textMap() }),
      workload: optionalFields({
        extraLabels: textMap(),
        resources: optionalFields({ limits: resourceList, requests: resourceList }),
      }),
      configMapData: textMap(),
    }).properties,
  }),
  status: Type.Optional(
    statusSchema({
      availableReplicas: int32(),
      ports: Type.Array(port),
      ingressClass: Type.String({ description: "Its IngressClass's name, which stays if the spec names none." }),
      type: Type.String({ description: "Its Service's type, which stays if the spec has none." }),
      image: Type.String({ description: "nginx's image, which stays if the spec names none." }),
      gatewayClassName: Type.String({ description: "Its Gateway's class, which stays if the spec names none." }),
      addresses: Type.Array(text, { description: "Its Gateway's addresses." }),
      foreignIngresses: Type.Array(text, { description: "The first 100 Ingresses of others that it still serves." }),
    }),
  ),
});

export type TenantGateway = ObjectOf<typeof schema>;
export const TenantGateway = defineKubeGemsApi("TenantGateway", "tenantgateways", {
  schema,
  shortNames: ["tgw"],
  selectableFields: [".spec.tenant"],
  columns: [
    { name: "Tenant", type: "string", jsonPath: ".spec.tenant" },
    { name: "Class", type: "string", jsonPath: ".spec.ingressClass" },
    { name: "Available", type: "integer", jsonPath: ".status.availableReplicas" },
  ],
});

type Spec = TenantGateway["spec"];
export type GatewaySpec = Spec &
  Required<Pick<Spec, "type" | "ingressClass" | "baseDomain">> & {
    image: Required<NonNullable<Spec["image"]>>;
  };

/** Gives the labels that all of a gateway's children have. */
export function labelsOf({ metadata, spec }: TenantGateway): Record<string, string> {
  return { [TENANT_LABEL]: spec.tenant, [APPLICATION_LABEL]: metadata.name };
}

/** Says whether a gateway takes Ingresses or routes from every namespace. */
export function isShared({ spec }: TenantGateway): boolean {
  return spec.tenant === NO_TENANT || spec.shared === true;
}

/** Fills in the defaults, and keeps a dropped type, class or image. A gateway stored under another CRD may lack a spec. */
export function specOf({ metadata, spec, status }: TenantGateway): GatewaySpec {
  return {
    ...spec,
    gatewayClassName: (spec?.gatewayClassName ?? status?.gatewayClassName) || undefined,
    type: spec?.type || status?.type || "NodePort",
    replicas: spec?.replicas === undefined ? undefined : Math.max(1, spec.replicas),
    ingressClass: spec?.ingressClass || status?.ingressClass || `${metadata.name}-${spec?.tenant}`,
    baseDomain: spec?.baseDomain || "*.kubegems.io",
    image: {
      ...resolveImage(spec?.image, status?.image),
      pullPolicy: spec?.image?.pullPolicy || "IfNotPresent",
    },
  };
}
