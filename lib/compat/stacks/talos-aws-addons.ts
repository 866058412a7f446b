import type { ITerraformDependable } from "cdktf";
import type { AddonSequence } from "../../modules/addons/sequence";
import { installControllers } from "../../platforms/talos-aws/build/addons";
import type { TalosAwsBase } from "../../platforms/talos-aws/build/base";
import type { TalosAwsVariables } from "../../platforms/talos-aws/variables";
import { specFrom } from "../spec";

/** @deprecated Use `createStack`, or the constructs. */
export function installAwsControllers(
  stack: TalosAwsBase,
  v: TalosAwsVariables,
  addons: AddonSequence,
  clusterEndpoint: string,
): ITerraformDependable | undefined {
  return installControllers(stack, specFrom(v), addons, clusterEndpoint).provided[0];
}
