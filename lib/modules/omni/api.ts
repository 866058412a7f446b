import { dependable, TerraformLocal, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { hcl } from "../../terraform/expressions";
import { condition, type Dependent } from "../../terraform/meta-arguments";
import { Remembered } from "../../terraform/pins";
import { DataExternal } from "../../terraform/providers/external";
import { DataHttp } from "../../terraform/providers/http";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { PRINT_KUBECONFIG, SHELL } from "./omnictl";

export interface OmniApiProps extends Dependent {
  readonly endpoint: string;
  readonly clusterName: string;
  /** Makes the cluster exist. */
  readonly sync: ITerraformDependable;
}

const RETRY_MS = 5000;

/** Half an hour, as Omni may first have to install another Talos image on each machine. */
const ATTEMPTS = { starting: 360, running: 2 };

/**
 * The Kubernetes API behind Omni's proxy. Every plan fetches a token of its own, so nothing is kept on disk and nothing
 * expires between deploys. It waits for the API alone: Omni calls no cluster ready before its CNI is in.
 */
export class OmniApi extends Construct {
  readonly host: string;
  /** An administrator's, for a day. */
  readonly token: string;
  /** Exists once the API answers. */
  readonly ready: TerraformData;

  constructor(scope: Construct, id: string, { endpoint, clusterName, sync, dependsOn = [] }: OmniApiProps) {
    super(scope, id);
    const synced = new Remembered(this, "first_sync", hcl`plantimestamp()`);
    synced.dependsOn = [dependable(sync)];
    // Unknown until the first sync. Through a local, a later sync does not put off the token that Helm needs to plan.
    const first = new TerraformLocal(this, "first", { id: hcl`${synced}.id`, at: hcl`${synced}.input` });
    const fetched = new DataExternal(this, "kubeconfig", {
      program: [...SHELL, PRINT_KUBECONFIG, "sh", endpoint, clusterName],
      query: { after: hcl`${first}.id` },
    });
    const kubeconfig = new TerraformLocal(this, "access", hcl`yamldecode(base64decode(${fetched}.result.kubeconfig))`);
    this.host = hcl`${kubeconfig}.clusters[0].cluster.server`;
    this.token = hcl`sensitive(${kubeconfig}.users[0].user.token)`;

    const attempts = hcl`timecmp(timeadd(${first}.at, "1h"), plantimestamp()) > 0 ? ${ATTEMPTS.starting} : ${ATTEMPTS.running}`;
    const answer = new DataHttp(
      this,
      "Resource",
      {
        url: `${hcl`trimsuffix(${this.host}, "/")`}/readyz`,
        request_headers: { Authorization: `Bearer ${this.token}` },
        request_timeout_ms: RETRY_MS,
        retry: { attempts, min_delay_ms: RETRY_MS, max_delay_ms: RETRY_MS },
      },
      // A change to the template or the machines may be what a cluster that never started needs, so it goes first.
      { dependsOn: [sync, ...dependsOn] },
    );
    const answers = condition(
      hcl`${answer}.status_code == 200`,
      `Omni's Kubernetes proxy answered ${hcl`${answer}.status_code`}. See why with: omnictl cluster status ${clusterName} --wait 0`,
    );
    this.ready = new TerraformData(this, "ready", {}, { lifecycle: { precondition: [answers] } });
  }
}
