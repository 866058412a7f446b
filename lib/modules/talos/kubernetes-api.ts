import { dependable, TerraformLocal, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import type { KubernetesAccess } from "../../core/kubernetes";
import { bareVersion } from "../../core/versions";
import { hcl } from "../../terraform/expressions";
import { condition, EACH_KEY, forEach } from "../../terraform/meta-arguments";
import { Remembered } from "../../terraform/pins";
import { apiAttempts, apiRetries, DataHttp } from "../../terraform/providers/http";
import { TerraformData } from "../../terraform/providers/terraform-data";

export interface KubernetesApiProps {
  /** The API server's address and credentials, which must be unknown until the cluster is bootstrapped. */
  readonly access: KubernetesAccess;
  readonly kubernetesVersion: string;
  /** A control plane's address, for the upgrade command in the message. */
  readonly controlPlane: string;
  readonly bootstrap: ITerraformDependable;
  /**
   * The version that a patch gives the API server. The check accepts it even after the patch is removed, so that the
   * patch can be undone.
   * @default none
   */
  readonly patchedVersion?: string;
  /** A token for whether to skip all requests to the API in this run. @default false */
  readonly skip?: string;
}

const START_MINUTES = 15;

/**
 * Waits for a new cluster's API server, and checks that a running one has the configured Kubernetes version.
 *
 * On the first deploy the address is unknown, so the requests are made during apply and serve as the wait. Afterwards
 * they are made while planning, so a different version fails the run before anything changes. For that, the data source
 * must have no `depends_on`, condition or direct reference to a resource: each would defer it until apply.
 */
export class KubernetesApi extends Construct {
  /** A resource that is created once the API server is ready and has the right version. */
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
      attempts: apiAttempts(hcl`timecmp(plantimestamp(), timeadd(${started}.input, "1h")) < 0`, START_MINUTES),
    });
    const answers = forEach(
      new DataHttp(this, "Resource", {
        url: `${hcl`${request}.host`}/${EACH_KEY}`,
        ca_cert_pem: hcl`${request}.caCertificate`,
        client_cert_pem: hcl`${request}.clientCertificate`,
        client_key_pem: hcl`${request}.clientKey`,
        ...apiRetries(hcl`${request}.attempts`),
      }),
      hcl`toset(${skip ?? false} ? [] : ["readyz", "version"])`,
    );
    const wanted = bareVersion(kubernetesVersion);
    const live = hcl`trimprefix(try(jsondecode(${answers}["version"].response_body).gitVersion, "of an unknown version"), "v")`;
    // After a patch is removed, this resource keeps the patch's version until kubernetes_version changes.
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
        `Either set kubernetes_version to what runs, or upgrade first, with npx clusters upgrade or by hand: talosctl --talosconfig talosconfig --nodes ${controlPlane} upgrade-k8s --to ${wanted}` +
        (skip ? undo : ""),
    );
    this.ready = new TerraformData(this, "ready", {}, { lifecycle: { precondition: [sameVersion] } });
  }
}
