import type { LocalExecProvisioner } from "cdktf";
import { Construct } from "constructs";
import { PlanWarning } from "../../terraform/blocks";
import { hcl, literal } from "../../terraform/expressions";
import { condition, forEach } from "../../terraform/meta-arguments";
import type { Protection } from "../../terraform/protection";
import { NullResource } from "../../terraform/providers/null";
import type { ProxmoxVm } from "../../terraform/providers/proxmox";

/** How to reach the Proxmox API, as the provider does. */
export interface ProxmoxApi {
  /** The API's address, which `protection.termination` needs. */
  readonly endpoint: string;
  /** Whether to accept any certificate. @default false */
  readonly insecure?: boolean;
}

export interface VmProtectionProps extends ProxmoxApi {
  /** The VMs, as one resource. It must ignore changes of `protection`. */
  readonly vms: ProxmoxVm;
  /** The keys of the VMs to protect. A VM's flag is lifted during an apply in which its value here changes. */
  readonly disks: Readonly<Record<string, string>>;
}

/**
 * The token reaches curl on standard input, where no other process sees it. A VM of another name is left alone. The name
 * is read from the VM's config, because the cluster's list has none for a VM that is a few seconds old.
 */
const SCRIPT = `set -eu
command -v curl >/dev/null || { echo "Proxmox's protection flag is set with curl. Install it, and run this again."; exit 1; }
token=\${TF_VAR_proxmox_api_token:-\${PROXMOX_VE_API_TOKEN:-}}
[ -n "$token" ] || { echo "Proxmox's protection flag is set with the token in TF_VAR_proxmox_api_token. Export it, and run this again."; exit 1; }
api() {
  printf 'Authorization: PVEAPIToken=%s' "$token" |
    curl --disable --silent --show-error --fail --max-time 60 --header @- $TLS "$@"
}
absent() { echo "There is no VM $ID named $NAME, so no flag was changed."; exit "$PROTECTION"; }
guests=$(api "$API/cluster/resources?type=vm")
guest=$(printf %s "$guests" | tr '}' '\\n' | grep -F "\\"qemu/$ID\\"") || absent
url="$API/nodes/$(printf %s "$guest" | sed 's/.*"node":"\\([^"]*\\)".*/\\1/')/qemu/$ID/config"
config=$(api "$url")
printf %s "$config" | grep -qF "\\"name\\":\\"$NAME\\"" || absent
api --request PUT --data "protection=$PROTECTION" --output /dev/null "$url"`;

/** Returns what a VM must ignore while `VmProtection` has its flag. */
export function flagSetElsewhere(protection?: Protection): string[] {
  return protection?.termination ? ["protection"] : [];
}

const own = (name: string): string => hcl`self.triggers[${name}]`;

/**
 * Sets Proxmox's protection flag on VMs, and lifts it before Terraform deletes one or takes a disk from it. The provider
 * could set the flag, but would fail at both. Each instance here is destroyed before its VM changes in either way.
 */
export class VmProtection extends Construct {
  readonly resource: NullResource;

  constructor(scope: Construct, id: string, { endpoint, insecure, vms, disks }: VmProtectionProps) {
    super(scope, id);
    const step = (when: "create" | "destroy"): LocalExecProvisioner => ({
      type: "local-exec",
      when,
      interpreter: ["sh", "-c"],
      command: literal(SCRIPT),
      environment: {
        API: own("api"),
        TLS: own("tls"),
        ID: own("id"),
        NAME: own("name"),
        PROTECTION: when === "create" ? "1" : "0",
      },
    });
    const triggers = {
      api: hcl`format("%s/api2/json", replace(${endpoint}, ${"/(/api2/json)?/?$/"}, ""))`,
      tls: insecure ? "--insecure" : "",
      id: hcl`${vms}[each.key].id`,
      name: hcl`${vms}[each.key].name`,
      disks: hcl`each.value`,
      since: hcl`plantimestamp()`,
    };
    const meta = {
      provisioners: [step("create"), step("destroy")],
      lifecycle: { ignoreChanges: ['triggers["since"]'] },
    };
    this.resource = forEach(new NullResource(this, "Resource", { triggers }, meta), disks);

    // The state learns of a new flag only in the next run.
    const cleared = hcl`[for key, flag in ${this.resource} : flag.triggers.name if !${vms}[key].protection && flag.triggers.since != plantimestamp()]`;
    const message = `Someone has cleared the protection flag of ${hcl`join(", ", ${cleared})`}. Set it again with: qm set ID --protection 1`;
    new PlanWarning(this, "is_set", condition(hcl`length(${cleared}) == 0`, message));
  }
}
