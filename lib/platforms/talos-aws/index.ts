import { withCurrentSpec } from "../../spec/environment";
import type { Operation } from "../../spec/operation";
import type { Platform } from "../platform";
import { ManualAwsStack } from "./build/manual";
import { OmniAwsStack } from "./build/omni";
import { TalosAwsStack } from "./build/terraform";
import { talosAwsClaims, talosAwsProblems } from "./checks";
import { talosAwsLayout } from "./layout";
import { talosAwsMachines } from "./machines";
import { resolveTalosAws, type TalosAwsSpec } from "./resolve";
import { talosAwsConflicts, talosAwsVariables } from "./variables";

function operation({ management, omniEndpoint: endpoint = "" }: TalosAwsSpec): Operation {
  if (management === "terraform") return { manager: "terraform", machineResource: "aws_instance.compute_node" };
  return management === "omni" ? { manager: "omni", endpoint } : { manager: "talhelper" };
}

/** The platform for `platform = "aws"`, which runs Talos on EC2. */
export const talosAws: Platform<typeof talosAwsVariables, TalosAwsSpec> = {
  variables: talosAwsVariables,
  conflicts: talosAwsConflicts,
  resolve: resolveTalosAws,
  check: talosAwsProblems,
  machines: talosAwsMachines,
  operation,
  claims: talosAwsClaims,
  layout: talosAwsLayout,
  build(scope, given) {
    const environment = withCurrentSpec(given, resolveTalosAws);
    const { management } = environment.spec;
    const Stack = management === "omni" ? OmniAwsStack : management === "manual" ? ManualAwsStack : TalosAwsStack;
    return new Stack(scope, environment);
  },
};
