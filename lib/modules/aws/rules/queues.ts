import { patternRule } from "../../../core/problems";

export function eventQueueName(environment: string): string {
  return `${environment}-events`;
}

/** SQS allows 80 characters for `<name>-dlq`. */
export const eventQueueNameRule = patternRule(/^[\w-]{1,76}$/, "use 1 to 76 letters, digits, hyphens and underscores");
