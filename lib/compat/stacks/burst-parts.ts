import type { VariablesOf } from "../../config/types";
import type { AddonVariables } from "../../features/addons/variables";
import * as current from "../../features/bursting/build";
import type { burstVariables } from "../../features/bursting/variables";
import type { CommonVariables } from "../../features/cluster/variables";
import type { TalosVariables } from "../../features/talos/variables";
import type { ClusterStack } from "../../terraform/stack";
import { specFrom } from "../spec";

export type { BurstParts, Site } from "../../features/bursting/build";

type Variables = CommonVariables & TalosVariables & AddonVariables & VariablesOf<typeof burstVariables>;

/** @deprecated Use `createStack`, or the constructs. */
export function burstPins(v: Variables): Record<string, string> {
  return current.burstPins(specFrom({ ...v, nodes: {} }, "metal"));
}

/** @deprecated Use `createStack`, or the constructs. */
export function addBurst(stack: ClusterStack, v: Variables, site: current.Site): current.BurstParts | undefined {
  return current.addBurstPools(stack, specFrom({ ...v, nodes: {} }, "metal"), site).parts;
}
