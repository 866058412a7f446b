import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** `role` is the ARN of a role that the caller assumes. */
export const tokenFor = (cluster: string, region: string, role = "") => `k8s-aws-v1.${cluster}.${region}${role}`;

const SCRIPT = `#!/bin/sh
[ "$1 $2" = "eks get-token" ] || { echo "The rig's aws emulates only eks get-token." >&2; exit 2; }
shift 2
while [ $# -gt 0 ]; do
  case "$1" in
    --cluster-name) cluster=$2 ;;
    --region) region=$2 ;;
    --role-arn) role=$2 ;;
    --output | --profile) ;;
    *) echo "Unknown option $1" >&2; exit 2 ;;
  esac
  shift 2
done
printf '{"apiVersion":"client.authentication.k8s.io/v1beta1","kind":"ExecCredential","status":{"token":"%s"}}' "${tokenFor("$cluster", "$region", "$role")}"
`;

/** Writes a stand-in for the AWS CLI, and gives the folder to put on PATH. */
export function installAwsCli(scratch: string) {
  const bin = join(scratch, "bin");
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, "aws"), SCRIPT, { mode: 0o755 });
  return bin;
}
