import type { Fault } from "../fault.ts";
import type { FullScenario } from "../scenario.ts";
import { broken, continueExpired, throttled, timedOut, tokenRotated, unanswered } from "./at-calls.ts";
import { answerLost, childRecreated, killed, rootRecreated } from "./at-writes.ts";
import { delayed, dropped, duplicated, reordered } from "./in-transit.ts";
import { restored } from "./restored.ts";
import { slow } from "./slow.ts";
import { overtaken, stalled, stalledReading } from "./stalls.ts";
import { undone } from "./undone.ts";
import { webhook } from "./webhook.ts";

const FAULTS: Fault[] = [
  ...[killed, answerLost, stalled, overtaken, stalledReading, rootRecreated, childRecreated],
  ...[dropped, duplicated, reordered, delayed],
  ...[throttled, broken, timedOut, continueExpired, tokenRotated, unanswered],
  ...[slow, webhook, undone, restored],
];

export const faultsFor = ({ faults }: FullScenario): Fault[] =>
  FAULTS.filter((each) => faults?.includes(each.name) ?? !each.slow);
