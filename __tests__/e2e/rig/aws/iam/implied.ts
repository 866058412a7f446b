/** The checks that a service makes for its caller, beside that of the call itself. */
import type { IamRequest } from "../../../../support/iam";

export const passRole = (role?: string): IamRequest[] => (role ? [{ action: "iam:PassRole", resource: role }] : []);

/** `via` is as in "ec2.eu-west-1". */
export const useKey = (key: string | undefined, names: string[], via: string): IamRequest[] =>
  key
    ? names.map((name) => ({
        action: `kms:${name}`,
        resource: key,
        context: { "kms:ViaService": `${via}.amazonaws.com` },
      }))
    : [];

/** What EBS does with a key for whoever creates a volume. */
export const useVolumeKey = (key: string | undefined, region: string) =>
  useKey(key, ["CreateGrant", "Decrypt", "GenerateDataKeyWithoutPlaintext", "ReEncryptTo"], `ec2.${region}`);
