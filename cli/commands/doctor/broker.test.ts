import { expect, it } from "vitest";
import { ASYNC_HANDLER } from "../../manifests/eventing.ts";
import { judgeBroker } from "./broker.ts";

const ofClass = (name: string) => ({ "eventing.knative.dev/broker.class": name });
const address = { url: "https://broker", audience: "a" };

it.each([
  { name: "in memory", annotations: { [ASYNC_HANDLER]: "true" } },
  { name: "in memory and synchronous", annotations: {}, fault: /blocks all others/ },
  { name: "on Kafka", annotations: ofClass("Kafka") },
  { name: "on Kafka in its own namespace", annotations: ofClass("KafkaNamespaced") },
  { name: "on RabbitMQ", annotations: ofClass("RabbitMQBroker"), fault: /RabbitMQBroker, which ignores/ },
  { name: "of another class", annotations: ofClass("Other"), warning: /Other, which lull does not know/ },
  { name: "on other channels", status: { annotations: { "knative.dev/channelKind": "Nats" } }, warning: /Nats/ },
  { name: "with OIDC", annotations: ofClass("Kafka"), status: { address }, warning: /no EventPolicy/ },
  { name: "with OIDC and a policy", annotations: ofClass("Kafka"), status: { address, policies: [{ name: "lull" }] } },
])("judges a Broker $name", ({ annotations, status, fault, warning }) => {
  const found = judgeBroker({ apiVersion: "v1", kind: "Broker", metadata: { name: "lull", annotations }, status });
  const matching = (pattern?: RegExp) => (pattern ? [{ fault: expect.stringMatching(pattern) }] : []);
  expect(found).toMatchObject({ faults: matching(fault), warnings: matching(warning) });
});
