import { AutoNodes as Current, type AutoNodesHost } from "../../features/auto-nodes/build";
import { resolveAutoNodes } from "../../features/auto-nodes/resolve";
import type { AutoNodesVariables } from "../../features/auto-nodes/variables";
import type { EksVariables } from "../../platforms/eks/variables";
import { Setting } from "../../spec/setting";
import type { ClusterStack } from "../../terraform/stack";
import { specFrom } from "../spec";

export type { AutoNodesHost } from "../../features/auto-nodes/build";

/** @deprecated Set `auto_nodes`, or use `VclusterPlatform`, `NodeProvider` and `Tenant`. */
export class AutoNodes extends Current {
  constructor(stack: ClusterStack, v: EksVariables, settings: AutoNodesVariables, host: AutoNodesHost) {
    super(stack, specFrom(v), resolveAutoNodes(new Setting(settings)), host);
  }
}
