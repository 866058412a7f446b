import type { Construct } from "constructs";
import type { Environment } from "../config/environment";
import { EksStack } from "./eks";
import type { EnvironmentStack } from "./environment-stack";
import { MetalStack } from "./metal";
import { ProxmoxStack } from "./proxmox";
import { TalosAwsStack } from "./talos-aws";
import { ManualAwsStack } from "./talos-aws-manual";
import { OmniAwsStack } from "./talos-aws-omni";

const BY_MANAGEMENT = { terraform: TalosAwsStack, omni: OmniAwsStack, manual: ManualAwsStack };

/** Adds the stack for an environment's platform to an app. */
export function createStack(scope: Construct, environment: Environment): EnvironmentStack {
  switch (environment.platform) {
    case "eks":
      return new EksStack(scope, environment);
    case "aws":
      return new BY_MANAGEMENT[environment.variables.talos_management](scope, environment);
    case "proxmox":
      return new ProxmoxStack(scope, environment);
    case "metal":
      return new MetalStack(scope, environment);
  }
}
