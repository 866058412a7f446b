import { dependable, TerraformLocal, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import type { KubernetesAccess } from "../../core/kubernetes";
import { bareVersion } from "../../core/versions";
import { hcl } from "../../terraform/expressions";
import { condition, EACH_KEY, forEach } from "../../terraform/meta-arguments";
import { Remembered } from "../../terraform/pins";
import { DataHttp } from "../../terraform/providers/http";
import { TerraformData } from "../../terraform/providers/terraform-data";

export interface KubernetesApiProps {
  /** Must be unknown until the cluster is bootstrapped. */
  readonly access: KubernetesAccess;
  readonly kubernetesVersion: string;
  /** A control plane's address, for the upgrade command in the message. */
  readonly controlPlane: string;
  readonly bootstrap: ITerraformDependable;
  /**
   * The version that a patch gives the API server. It is accepted too, also once the patch is gone, so that it can be undone.
   * @default none
   */
  readonly patchedVersion?: string;
  /**
   * A token for whether to ask nothing of the API in this run.
   * @default false
   */
  readonly skip?: string;
}

const RETRY_MS = 5000;
const ATTEMPTS = { starting: 180, running: 2 };

/**
 * Waits for a new cluster's API server, and holds a running one to the Kubernetes version in the file.
 *
 * On the first deploy the address is unknown, so the requests are made during apply and serve as the wait. Afterwards
 * they are made while planning, so a version that differs fails the run before anything changes. That rests on the data
 * source having no `depends_on`, no condition and no direct reference to a resource: each would put it off until apply.
 */
export class KubernetesApi extends Construct {
  /** Exists once the API server is ready and of the right version. */
  readonly ready: TerraformData;

  constructor(
    scope: Construct,
    id: string,
    { access, kubernetesVersion, controlPlane, bootstrap, patchedVersion, skip }: KubernetesApiProps,
  ) {
    super(scope, id);
    const started = new Remembered(this, "started", hcl`plantimestamp()`);
    started.dependsOn = [dependable(bootstrap)];
    const request = new TerraformLocal(this, "request", {
      ...access,
      // A cluster that has been up for a while is not starting, so there is nothing to wait for.
      attempts: hcl`timecmp(plantimestamp(), timeadd(${started}.input, "1h")) < 0 ? ${ATTEMPTS.starting} : ${ATTEMPTS.running}`,
    });
    const answers = forEach(
      new DataHttp(this, "Resource", {
        url: `${hcl`${request}.host`}/${EACH_KEY}`,
        ca_cert_pem: hcl`${request}.caCertificate`,
        client_cert_pem: hcl`${request}.clientCertificate`,
        client_key_pem: hcl`${request}.clientKey`,
        request_timeout_ms: RETRY_MS,
        retry: { attempts: hcl`${request}.attempts`, min_delay_ms: RETRY_MS, max_delay_ms: RETRY_MS },
      }),
      hcl`toset(${skip ?? false} ? [] : ["readyz", "version"])`,
    );
    const wanted = bareVersion(kubernetesVersion);
    const live = hcl`trimprefix(try(jsondecode(${answers}["version"].response_body).gitVersion, "of an unknown version"), "v")`;
    // Without a patch it keeps the last patch's version, until kubernetes_version changes.
    const patched = new TerraformData(
      this,
      "patched_version",
      { input: patchedVersion ?? wanted, triggers_replace: wanted },
      { lifecycle: patchedVersion ? undefined : { ignoreChanges: ["input"] } },
    );
    const undo =
      ". If a patch changed the version, remove it and run: terraform apply -var skip_kubernetes_api=true -target=terraform_data.talos_configs";
    const sameVersion = condition(
      hcl`${skip ?? false} || contains([${wanted}, ${patched}.input], ${live})`,
      `The cluster runs Kubernetes ${live}, but kubernetes_version is ${wanted}. Terraform follows an upgrade and never performs one. ` +
        `Either set kubernetes_version to what runs, or upgrade first: talosctl --talosconfig talosconfig --nodes ${controlPlane} upgrade-k8s --to ${wanted}` +
        (skip ? undo : ""),
    );
    this.ready = new TerraformData(this, "ready", {}, { lifecycle: { precondition: [sameVersion] } });
  }
}
