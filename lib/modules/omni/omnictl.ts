import type { LocalExecProvisioner } from "cdktf";
import { hcl, literal } from "../../terraform/expressions";

/**
 * Builds a shell script. Every script is a constant, and values reach it as environment variables or arguments. omnictl
 * takes its credentials from the environment that Terraform runs in.
 */

const script = (...lines: string[]): string => literal(["set -eu", ...lines].join("\n"));

const IDS = "--output 'jsonpath={.metadata.id}'";

/** Fails if another owner has a cluster of this name. A sync would take it over, and its classes our machines. */
export const REFUSE_FOREIGN_CLUSTER = script(
  `all=$(omnictl get clusters ${IDS})`,
  `ours=$(omnictl get clusters --selector "$OWNED" ${IDS})`,
  'if echo "$all" | grep -qxF "$CLUSTER" && ! echo "$ours" | grep -qxF "$CLUSTER"; then',
  '  echo "Omni already has a cluster named $CLUSTER, without the label $OWNED. Choose another name." >&2',
  "  exit 1",
  "fi",
);

/**
 * Fails if Omni still has an undeclared control plane. When told to shrink the control plane, Omni removes the oldest
 * machine unless it already knows that another is dead.
 */
export const REFUSE_DROPPED_CONTROL_PLANES = script(
  `dropped=$(omnictl get machinestatus --selector "$DROPPED" ${IDS})`,
  "for id in $dropped; do",
  '  echo "Omni still counts a control plane that is no longer declared. Run this, then deploy again: omnictl delete link $id" >&2',
  "done",
  'test -z "$dropped"',
);

/** Prints the machines that match two selectors, for the `external` provider. The endpoint is the first argument. */
export const PRINT_MACHINES = script(
  'export OMNI_ENDPOINT="$1"',
  `list() { omnictl get machinestatus --selector "$1" --output 'jsonpath={.metadata.id}{.spec.platformmetadata.instanceid}'; }`,
  `encode() { echo "$1" | base64 | tr -d '\\n'; }`,
  'workers=$(list "$2")',
  'control_planes=$(list "$3")',
  `printf '{"workers":"%s","control_planes":"%s"}' "$(encode "$workers")" "$(encode "$control_planes")"`,
);

/**
 * Deletes terminated machines, because Omni starts no upgrade while a machine of the cluster is disconnected. A machine
 * that may come back only causes a warning, since the sync may be what undoes a failed upgrade.
 */
export const DELETE_TERMINATED = script(
  'for id in $TERMINATED; do omnictl delete link "$id"; done',
  `disconnected=$(omnictl get machinestatus --selector "$DISCONNECTED" ${IDS})`,
  "for id in $disconnected; do",
  '  echo "Warning: Omni starts no upgrade while machine $id is disconnected. Start its instance or, if that is gone for good, run: omnictl delete link $id" >&2',
  "done",
);

const TEMPORARY_FOLDER = ["folder=$(mktemp -d)", `trap 'rm -rf "$folder"' EXIT`];

const VALIDATE_TEMPLATE = 'omnictl cluster template validate --file "$TEMPLATE"';
const APPLY_CLASSES = 'omnictl apply --file "$CLASSES"';
const SYNC_TEMPLATE = 'omnictl cluster template sync --file "$TEMPLATE"';

/**
 * Validates and syncs the template. Errors quote the part of a patch that cannot be decoded, so a template with secrets
 * is validated silently, and the reason for a failure comes from its masked copy. The Omni server may know fewer keys
 * than omnictl, so the server's error is truncated.
 */
export const SYNC = script(
  'if [ -z "$TEMPLATE_WITH_SECRETS" ]; then',
  ...[VALIDATE_TEMPLATE, APPLY_CLASSES, SYNC_TEMPLATE, "exit"].map((line) => `  ${line}`),
  "fi",
  ...TEMPORARY_FOLDER,
  'plain="$TEMPLATE"',
  'TEMPLATE="$folder/cluster-template.yaml"',
  `printf '%s' "$TEMPLATE_WITH_SECRETS" > "$TEMPLATE"`,
  `if ! ${VALIDATE_TEMPLATE} > /dev/null 2>&1; then`,
  '  echo "The template is not valid. Check that each secret patch is YAML, has only keys that Talos knows, and sets nothing that Omni sets. With their values masked, validation says:" >&2',
  `  if [ -n "$TEMPLATE_WITH_MASKS" ]; then printf '%s' "$TEMPLATE_WITH_MASKS" > "$TEMPLATE"; else TEMPLATE="$plain"; fi`,
  `  ${VALIDATE_TEMPLATE}`,
  '  echo "Nothing, so the fault is in the YAML or in a value of a secret patch." >&2',
  "  exit 1",
  "fi",
  APPLY_CLASSES,
  "status=0",
  `(${SYNC_TEMPLATE}) 2> "$folder/errors" || status=$?`,
  `sed '/decod/{s/decod.*/decoding a patch. The rest is left out, as it may quote a secret./;q;}' "$folder/errors" >&2`,
  'exit "$status"',
);

/** Prints a kubeconfig for the `external` provider. The arguments are the endpoint and the cluster's name. */
export const PRINT_KUBECONFIG = script(
  ...TEMPORARY_FOLDER,
  'OMNI_ENDPOINT="$1" omnictl kubeconfig "$folder/kubeconfig" --cluster "$2" --service-account --user terraform --ttl 24h --merge=false >&2',
  `printf '{"kubeconfig":"%s"}' "$(base64 < "$folder/kubeconfig" | tr -d '\\n')"`,
);

/** Deletes a machine set after its terminated machines, which Omni would otherwise wait for ever to reset. */
export const DELETE_MACHINE_SET = script(
  `terminated=$(omnictl get machinestatus --selector "$TERMINATED" ${IDS})`,
  'for id in $terminated; do omnictl delete link "$id"; done',
  'omnictl delete machineset "$MACHINE_SET"',
);

export const DELETE_CLUSTER = script('omnictl cluster delete "$CLUSTER" --destroy-disconnected-machines');

export const DELETE_CLASS = script('omnictl delete machineclass "$CLASS"');

export const SHELL = ["sh", "-c"];

export function onCreate(command: string, environment: Readonly<Record<string, string>>): LocalExecProvisioner {
  return { type: "local-exec", interpreter: SHELL, command, environment };
}

/**
 * Returns a destroy provisioner for a `terraform_data` whose input is the environment. The resource must have no other
 * provisioner: a failure would taint it, and Terraform runs no destroy provisioner for a tainted resource.
 */
export function onDestroy(command: string): LocalExecProvisioner {
  const environment = hcl`self.input` as unknown as Record<string, string>;
  return { type: "local-exec", when: "destroy", interpreter: SHELL, command, environment };
}
