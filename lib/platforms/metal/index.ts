import { burstConflicts } from "../../features/bursting/variables";
import { onPremisesLayout } from "../../features/on-premises/layout";
import type { Platform } from "../platform";
import { MetalStack } from "./build";
import { metalClaims, metalProblems } from "./checks";
import { metalMachines } from "./machines";
import { resolveMetal, type MetalSpec } from "./resolve";
import { metalVariables } from "./variables";

/** The platform for `platform = "metal"`, which runs Talos on bare-metal servers. */
export const metal: Platform<typeof metalVariables, MetalSpec> = {
  variables: metalVariables,
  conflicts: burstConflicts,
  resolve: resolveMetal,
  check: metalProblems,
  machines: metalMachines,
  operation: () => ({ manager: "terraform", machineResource: "terraform_data.servers", reusesMachines: true }),
  claims: metalClaims,
  layout: (spec) =>
    onPremisesLayout(spec, {
      nodes: Object.entries(spec.nodes).map(([name, { role }]) => ({ name, role, place: "Your site", size: "server" })),
      billed: [["Servers of your own", Object.keys(spec.nodes).length]],
    }),
  build: (scope, environment) => new MetalStack(scope, environment),
};
