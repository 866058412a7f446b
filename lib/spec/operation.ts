/** Who runs a cluster once it is deployed, and what the commands that run it must know about its platform. */
export type Operation =
  | {
      /** Terraform holds the Talos secrets, so the `clusters` commands can do everything. */
      readonly manager: "terraform";
      /** The Terraform resource that holds the fixed nodes' machines, keyed by node name. */
      readonly machineResource: string;
      /** Whether a machine outlives its node, so that its system disk must be erased when the node leaves. */
      readonly reusesMachines?: boolean;
    }
  | { readonly manager: "omni"; readonly endpoint: string }
  | { readonly manager: "eks" }
  | { readonly manager: "talhelper" };
