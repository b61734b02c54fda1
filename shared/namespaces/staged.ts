export {
  hasNewTurn,
  type RolloutMember,
  type Staging,
  stageRollout,
  type Turn,
  type TurnProgress,
  type Turns,
  turnGuard,
  turnOf,
} from "../api/staging.ts";
