import { dependable, TerraformLocal, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { exported, exportedSecret } from "../../terraform/across-stacks";
import { hcl } from "../../terraform/expressions";
import { condition, type Dependent } from "../../terraform/meta-arguments";
import { Remembered } from "../../terraform/pins";
import { DataExternal } from "../../terraform/providers/external";
import { apiAttempts, apiRetries, DataHttp } from "../../terraform/providers/http";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { PRINT_KUBECONFIG, SHELL } from "./omnictl";

export interface OmniApiProps extends Dependent {
  readonly endpoint: string;
  readonly clusterName: string;
  /** The template sync that creates the cluster in Omni. */
  readonly sync: ITerraformDependable;
}

/** The time to wait for a new cluster's API. Omni may first have to install another Talos image on each machine. */
const START_MINUTES = 30;

/**
 * The Kubernetes API behind Omni's proxy. Every plan fetches a new token, so nothing is kept on disk or expires between
 * deploys. The construct waits only for the API, because Omni reports no cluster as ready until it has a CNI.
 */
export class OmniApi extends Construct {
  readonly host: string;
  /** An administrator's token, which is valid for a day. */
  readonly token: string;
  /** A resource that is created once the API responds. */
  readonly ready: TerraformData;

  constructor(scope: Construct, id: string, { endpoint, clusterName, sync, dependsOn = [] }: OmniApiProps) {
    super(scope, id);
    const synced = new Remembered(this, "first_sync", hcl`plantimestamp()`);
    synced.dependsOn = [dependable(sync)];
    // These values are unknown until the first sync. The local keeps a later sync from deferring the token, which Helm
    // needs for planning.
    const first = new TerraformLocal(this, "first", { id: hcl`${synced}.id`, at: hcl`${synced}.input` });
    const fetched = new DataExternal(this, "kubeconfig", {
      program: [...SHELL, PRINT_KUBECONFIG, "sh", endpoint, clusterName],
      query: { after: hcl`${first}.id` },
    });
    const kubeconfig = new TerraformLocal(this, "access", hcl`yamldecode(base64decode(${fetched}.result.kubeconfig))`);
    this.host = exported(this, "host", hcl`${kubeconfig}.clusters[0].cluster.server`);
    this.token = exportedSecret(this, "token", hcl`sensitive(${kubeconfig}.users[0].user.token)`);

    const attempts = apiAttempts(hcl`timecmp(timeadd(${first}.at, "1h"), plantimestamp()) > 0`, START_MINUTES);
    const answer = new DataHttp(
      this,
      "Resource",
      {
        url: `${hcl`trimsuffix(${this.host}, "/")`}/readyz`,
        request_headers: { Authorization: `Bearer ${this.token}` },
        ...apiRetries(attempts),
      },
      // The request waits for changes to the template and the machines, which may fix a cluster that never started.
      { dependsOn: [sync, ...dependsOn] },
    );
    const answers = condition(
      hcl`${answer}.status_code == 200`,
      `Omni's Kubernetes proxy answered ${hcl`${answer}.status_code`}. See why with: omnictl cluster status ${clusterName} --wait 0`,
    );
    this.ready = new TerraformData(this, "ready", {}, { lifecycle: { precondition: [answers] } });
  }
}
