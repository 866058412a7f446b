import { allPatches } from "../../../features/talos/patch-checks";
import type { EnvironmentStack } from "../../../features/cluster/build";
import { ServiceAccountIssuer } from "../../../modules/aws/issuer";
import { valuesAt } from "../../../modules/talos/config-patch";
import { TokenIssuers } from "../../../modules/talos/token-issuers";
import { ISSUER_FLAG } from "../../../modules/talos/workload-patches";
import { CountGuard } from "../../../terraform/count-guard";
import { hcl } from "../../../terraform/expressions";
import type { TalosAwsSpec } from "../resolve";

function patchedIssuers(spec: TalosAwsSpec): string[] {
  const values = allPatches(spec).flatMap(({ patch }) => valuesAt(patch, `cluster.apiServer.extraArgs.${ISSUER_FLAG}`));
  return values
    .slice(-1)
    .flat()
    .filter((value) => typeof value === "string");
}

/** Adds the issuer if the cluster has one. Its guard and the record of earlier issuers are there in any case. */
export function addIssuer(
  stack: EnvironmentStack,
  spec: TalosAwsSpec,
): { issuer?: ServiceAccountIssuer; tokenIssuers: TokenIssuers } {
  const { identity, aws, talos, protection } = spec;
  const { isOn, requested, allowTokenInvalidation } = spec.workloads.issuer;
  new CountGuard(stack, "issuer_guard", {
    count: Number(isOn),
    most: 1,
    mayFallFrom: Number(requested === false || !protection.enabled),
    message:
      "Nothing in the file needs the issuer any more, so this edit would destroy it, and every role that trusts it would stop working. " +
      "To keep it, set enable_issuer = true. To remove it, deploy once with enable_issuer = false.",
    // The guard changes in the run that removes Helm releases, and those need the cluster.
    precedesAll: false,
  });
  const issuer = isOn
    ? new ServiceAccountIssuer(stack, "issuer", { ...identity, region: aws.region, protection })
    : undefined;
  if (issuer) stack.output("issuer_url", "The issuer of service account tokens", issuer.url);
  const tokenIssuers = new TokenIssuers(stack, "token_issuers", {
    talosVersion: talos.talosVersion,
    url: issuer?.url,
    patched: patchedIssuers(spec),
    allowTokenInvalidation,
    isOlderCluster: hcl`!${stack.hasDefaults(2)}`,
  });
  return { issuer, tokenIssuers };
}
