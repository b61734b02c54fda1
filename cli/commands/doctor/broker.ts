import { inSystem } from "../../../shared/api/install.ts";
import { BROKER } from "../../../shared/api/settings.ts";
import { BROKER_CLASS, Broker, CHANNEL_BASED, isOnKafka } from "../../../shared/knative/kinds.ts";
import { ASYNC_HANDLER } from "../../manifests/eventing.ts";
import { settingIn } from "../../manifests/options.ts";
import { APPLY_AGAIN, type Finding, type Installation } from "./check.ts";

export async function checkBroker({ read, install }: Installation): Promise<Finding> {
  const name = settingIn(install, BROKER);
  const broker = await read.get(Broker, inSystem(name));
  if (!broker) return { summary: "", faults: [{ fault: `Broker ${name} is missing`, cure: APPLY_AGAIN }] };
  return judgeBroker(broker);
}

export function judgeBroker(broker: Broker): Finding {
  const [{ name, annotations = {} }, status = {}] = [broker.metadata, broker.status];
  const brokerClass = annotations[BROKER_CLASS] ?? CHANNEL_BASED;
  const channel =
    brokerClass === CHANNEL_BASED && (status.annotations?.["knative.dev/channelKind"] ?? "InMemoryChannel");
  const [isInMemory, isRabbit] = [channel === "InMemoryChannel", brokerClass === "RabbitMQBroker"];
  const otherBroker = "install with --broker kafka or --broker memory";
  const faults = [
    isInMemory &&
      annotations[ASYNC_HANDLER] !== "true" && {
        fault: `Broker ${name} lacks ${ASYNC_HANDLER}: "true", so one event under retry blocks all others`,
        cure: "delete the Broker and create it with that annotation, which counts only at creation",
      },
    isRabbit && {
      fault: `Broker ${name} has the class ${brokerClass}, which ignores a Trigger's filters, so every event wakes every function`,
      cure: otherBroker,
    },
  ];
  const warnings = [
    !isInMemory &&
      !isRabbit &&
      !isOnKafka(broker) && {
        fault: `Broker ${name} runs on ${channel || brokerClass}, which lull does not know`,
        cure: `check that it reads a Trigger's filters with CESQL, and that a retry blocks no other event, or ${otherBroker}`,
      },
    status.address?.audience &&
      !status.policies?.length && {
        fault: `Eventing asks for tokens, but no EventPolicy says who may send to Broker ${name}`,
        cure: "apply lull's manifests again, with --oidc added",
      },
  ];
  return {
    summary: isInMemory
      ? `a retry in Broker ${name} blocks no other event`
      : `Broker ${name} has the class ${brokerClass}`,
    faults: faults.filter((each) => typeof each === "object"),
    warnings: warnings.filter((each) => typeof each === "object"),
  };
}
