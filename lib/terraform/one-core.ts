import { TerraformElement, TerraformStack } from "cdktf";
import type { Construct, IConstruct } from "constructs";

/** The tests that begin with `is` recognize an object from any copy of the core, and `instanceof` only those from ours. */
function isForeign(construct: IConstruct): boolean {
  if (TerraformStack.isStack(construct)) return !((construct as object) instanceof TerraformStack);
  return TerraformElement.isTerraformElement(construct) && !((construct as object) instanceof TerraformElement);
}

/**
 * Finds a stack or block that comes from a second copy of CDKTF or CDK Terrain. Each copy takes the other's blocks for
 * plain objects, so settings such as their provider would be dropped without an error.
 */
export function secondCoreProblems(scope: Construct): string[] {
  const foreign = TerraformStack.of(scope).node.findAll().find(isForeign);
  if (!foreign) return [];
  return [
    `${foreign.node.path}: comes from a second copy of cdktf or cdktn, and two copies silently drop each other's settings. ` +
      'Import "cdktf" and "@cdktf/provider-*" everywhere, and check that npm ls cdktf shows one version. For CDK Terrain, see docs/terrain.md',
  ];
}
