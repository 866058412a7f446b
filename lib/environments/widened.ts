import type { DEFAULT_PLATFORM, PlatformName } from "../platforms";
import type { Variables } from "./variables";

/**
 * These types check what the compiler knows of some variables, and leave the rest to validation. A misspelt name or
 * literal is an error, while a `string` may stand for a choice or a number, and null for what is not set, as in a file.
 * A missing variable is left to validation too, since spreading a parsed object leaves no trace in the type.
 */

type Scalar = string | number | boolean;

type Unchecked = Readonly<Record<string, unknown>>;

/** The platform that variables name. Where its type is wide, it may be any. */
export type PlatformOf<Given> = "platform" extends keyof Given
  ? NonNullable<Given["platform"]> extends PlatformName
    ? | NonNullable<Given["platform"]>
      | (undefined extends Given["platform"]
          ? typeof DEFAULT_PLATFORM
          : null extends Given["platform"]
            ? typeof DEFAULT_PLATFORM
            : never)
    : PlatformName
  : [keyof Given] extends [never]
    ? PlatformName
    : typeof DEFAULT_PLATFORM;

/** The variables for which a file may write a number, as in `kubernetes_version = 1.36`. */
type Numeric = "aws_account_id" | "environment" | "kubernetes_version" | "project";

type Converted<Wanted, Text> =
  | Wanted
  | (Wanted extends number
      ? `${number}`
      : Wanted extends boolean
        ? `${Wanted}` | "0" | "1"
        : string extends Wanted
          ? Text
          : never);

type KeysOf<Wanted> = Wanted extends Scalar | readonly unknown[] ? never : keyof Wanted;
type FieldOf<Wanted, Key> = Wanted extends Scalar | readonly unknown[]
  ? never
  : Key extends keyof Wanted
    ? Wanted[Key]
    : never;
type ItemOf<Wanted> = Wanted extends readonly (infer Item)[] ? Item : never;

/** Returns `Given` where it can be a `Wanted`, and otherwise what it should have been. */
type Fitted<Given, Wanted, Text = Scalar> = unknown extends Given | Wanted
  ? unknown
  : Given extends null | undefined
    ? Given
    : Given extends Scalar
      ? string extends Given
        ? [Extract<Wanted, Scalar>] extends [never]
          ? Wanted
          : string
        : Converted<Wanted, Text>
      : Given extends readonly (infer Item)[]
        ? readonly Fitted<Item, ItemOf<Wanted>>[]
        : [KeysOf<Wanted>] extends [never]
          ? Wanted
          : string extends keyof Given
            ? Unchecked
            : {
                readonly [Key in keyof Given]: Key extends KeysOf<Wanted>
                  ? Fitted<Given[Key], FieldOf<Wanted, Key>>
                  : never;
              };

/** What variables of the type `Given` must also be. */
export type Widened<Given, Wanted = Variables[PlatformOf<Given>]> = string extends keyof Given
  ? unknown
  : [keyof Given] extends [never]
    ? unknown
    : {
        readonly [Key in keyof Given]: Key extends "extends"
          ? readonly never[] | null | undefined
          : Key extends KeysOf<Wanted>
            ? Fitted<Given[Key], FieldOf<Wanted, Key>, Key extends Numeric ? number : never>
            : never;
      };
