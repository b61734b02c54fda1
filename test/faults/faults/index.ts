import type { Fault } from "../fault.ts";
import type { Scenario } from "../scenario.ts";
import { broken, continueExpired, throttled, timedOut, tokenRotated, unanswered } from "./at-calls.ts";
import { answerLost, childRecreated, killed, overtaken, rootRecreated, stalled } from "./at-writes.ts";
import { delayed, dropped, duplicated, reordered } from "./in-transit.ts";

const FAULTS: Fault[] = [
  ...[killed, answerLost, stalled, overtaken, rootRecreated, childRecreated],
  ...[dropped, duplicated, reordered, delayed],
  ...[throttled, broken, timedOut, continueExpired, tokenRotated, unanswered],
];

export const faultsFor = ({ faults }: Scenario) => FAULTS.filter(({ name, slow }) => faults?.includes(name) ?? !slow);
