import { defineSetting } from "lull";
import {
  enumOf,
  int32,
  intOrString,
  isLabelValue,
  type ObjectOf,
  optionalFields,
  parseBoolean,
  statusSchema,
  Type,
  textMap,
} from "lull/schema";
import { defineKubeGemsApi, text } from "../api.ts";
import { APPLICATION_LABEL, CLASS_LABEL, TENANT_LABEL } from "../labels.ts";
import { resourceList } from "../resources.ts";
import { resolveImage } from "./image.ts";

export const GATEWAYS = defineSetting("LULL_GATEWAYS", "true", parseBoolean);
/** A gateway with this `spec.tenant` needs no Tenant. */
export const NO_TENANT = "notenant";
export const TYPES = ["NodePort", "LoadBalancer"];
/** Says on an IngressClass whether its gateway is shared, for the policy on Ingresses. */
export const SHARED_ANNOTATION = "lull.dev/shared";
/** Turns snippet annotations on or off, in nginx's ConfigMap. */
export const SNIPPET_SWITCH = "allow-snippet-annotations";

const port = Type.Object({
  port: int32({ description: "The port on the Service's address." }),
  ...optionalFields({
    name: text("The port's name."),
    protocol: text("TCP, UDP or SCTP."),
    appProtocol: text("The application protocol, if the Service names one."),
    nodePort: int32({ description: "The port on every Node." }),
    targetPort: intOrString({ description: "The port of nginx's Pods, by number or name." }),
  }).properties,
});

const schema = Type.Object(
  {
    spec: Type.Object({
      tenant: text("The Tenant whose namespaces it serves. With notenant it needs no Tenant, and serves all."),
      ...optionalFields({
        shared: Type.Boolean({ description: "Lets every namespace use the gateway, and not only its tenant's." }),
        gatewayClassName: text(
          "Makes a Gateway of this GatewayClass in place of nginx. An empty value goes back to nginx.",
        ),
        tlsSecretName: text("A Secret in kubegems-gateway, for the Gateway's HTTPS listener."),
        type: text("The Service's type: NodePort, which is the default, or LoadBalancer."),
        replicas: int32({
          description: "How many nginx Pods run. Without it, the Deployment keeps its size, and a new one has 1.",
        }),
        ingressClass: text("The name of nginx's IngressClass. The default is NAME-TENANT."),
        baseDomain: text(
          "A domain with a * label: the hostname of a Gateway's listeners, or the pattern for an Ingress that has no host.",
        ),
        image: optionalFields(
          {
            repository: text("The repository, which must be in the setting LULL_GATEWAY_IMAGES."),
            tag: text("The tag, with or without a digest."),
            pullPolicy: enumOf(["Never", "Always", "IfNotPresent"], {
              description: "When a Node pulls the image. The default is IfNotPresent.",
            }),
          },
          { description: "nginx's image. A gateway that runs keeps the repository and tag that this leaves out." },
        ),
        // KubeGems stores null for a missing `service` or `workload`.
        service: optionalFields(
          { extraLabels: textMap({ description: "Further labels for the Service." }) },
          { description: "Settings of nginx's Service.", nullable: true },
        ),
        workload: optionalFields(
          {
            extraLabels: textMap({ description: "Further labels for the Deployment and its Pods." }),
            resources: optionalFields(
              { limits: resourceList("The most that it may use."), requests: resourceList("What is reserved for it.") },
              { description: "The resources of nginx's container." },
            ),
          },
          { description: "Settings of nginx's Deployment.", nullable: true },
        ),
        configMapData: textMap({
          description: "nginx's settings. No key may end in -snippet, and each value must be one line.",
        }),
      }).properties,
    }),
    status: Type.Optional(
      statusSchema({
        availableReplicas: int32({ description: "How many nginx Pods are available." }),
        ports: Type.Array(port, { description: "The ports of nginx's Service." }),
        ingressClass: text("Its IngressClass's name, which stays if the spec names none."),
        type: text("Its Service's type, which stays if the spec has none."),
        image: text("nginx's image, which stays if the spec names none."),
        gatewayClassName: text("Its Gateway's class, which stays if the spec names none."),
        addresses: Type.Array(Type.String(), { description: "Its Gateway's addresses." }),
        foreignIngresses: Type.Array(Type.String(), {
          description: "The first 100 Ingresses of others that it still serves.",
        }),
      }),
    ),
  },
  {
    description:
      "A TenantGateway lets traffic into a tenant's namespaces, through a Gateway or an ingress-nginx controller.",
  },
);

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

/** Gives the label that names a class. A class's name can be too long for one. */
export function classLabel(ingressClass: string): Record<string, string> {
  return isLabelValue(ingressClass) ? { [CLASS_LABEL]: ingressClass } : {};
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
