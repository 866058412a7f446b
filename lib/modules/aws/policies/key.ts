import { actions, type PolicyScope, type Statement } from "./document";

type KeyScope = Pick<PolicyScope, "region" | "kmsKeyArn">;

/** What EBS does with a key for whoever creates, copies or attaches a volume. It also needs a grant. */
export const VOLUME_KEY_ACTIONS = "Decrypt DescribeKey GenerateDataKeyWithoutPlaintext ReEncryptFrom ReEncryptTo";

/** Allows the actions that a service makes on the key for its caller, and none that the caller makes itself. */
export function keyStatements({ region, kmsKeyArn }: KeyScope, service: string, names: string): Statement[] {
  const Condition = { StringEquals: { "kms:ViaService": `${service}.${region}.amazonaws.com` } };
  return kmsKeyArn ? [{ Action: actions("kms", names), Resource: kmsKeyArn, Condition }] : [];
}

export function volumeKeyStatements(scope: KeyScope): Statement[] {
  return keyStatements(scope, "ec2", `CreateGrant ${VOLUME_KEY_ACTIONS}`);
}
