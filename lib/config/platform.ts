import type { z } from "zod";
import type { AwsAccess } from "../core/backend";
import type { Check } from "./parse";

/** The variables that a shape of schemas parses to. */
export type VariablesOf<Shape extends z.ZodRawShape> = Readonly<z.output<z.ZodObject<Shape>>>;

/** Something outside Terraform's state that only one environment may have. */
export interface Claim {
  /** The variable to change when two environments collide. */
  readonly variable: string;
  /** In words, and equal for two environments exactly when they collide: `the queue demo-events in eu-west-1`. */
  readonly what: string;
  /** Two claims do not collide if both state one of these and the values differ, as with AWS accounts. */
  readonly within?: Readonly<Record<string, string | undefined>>;
}

/** What a variables file may say for one value of `platform`. */
export interface Platform<Shape extends z.ZodRawShape> {
  readonly variables: Shape;
  readonly checks: readonly Check<VariablesOf<Shape>>[];
  claims(variables: VariablesOf<Shape>): Claim[];
  /** How the stack reaches AWS, if it does. */
  awsAccess?(variables: VariablesOf<Shape>): AwsAccess;
}
