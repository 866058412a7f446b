import type { Rule } from "../../../core/problems";

export const DEFAULT_LOG_RETENTION_DAYS = 90;

const RETENTION_DAYS = [
  1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653,
];

export const logRetentionRule: Rule<number> = (days) =>
  days === 0 || RETENTION_DAYS.includes(days) ? undefined : `use 0 for ever, or one of ${RETENTION_DAYS.join(", ")}`;
