import type { Layout } from "../../spec/layout";
import { withPoolsInAws } from "../bursting/checks";
import { placePools } from "../pools/layout";
import type { OnPremisesSpec } from "./resolve";

/** Returns the layout of a Proxmox or bare-metal cluster, given the platform's nodes and billable items. */
export function onPremisesLayout(spec: OnPremisesSpec, site: Pick<Layout, "nodes" | "billed">): Layout {
  const aws = withPoolsInAws(spec)?.aws;
  const publicAddresses = !aws?.existingVpc || aws.existingVpc.publicSubnetIds.length > 0;
  return {
    ...site,
    entrance: ["Kubernetes API", spec.talos.clusterEndpointHost, spec.lan.vip && `virtual IP ${spec.lan.vip}`],
    pools: placePools(spec.pools, "Auto Scaling group", aws).map((pool) => ({ ...pool, publicAddresses })),
    zones: aws?.availabilityZones ?? [],
    natGatewayZones: [],
  };
}
