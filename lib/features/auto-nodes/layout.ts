import type { PlacedPool } from "../../spec/layout";
import type { AutoNodesSpec } from "./resolve";

export function placeTenantPools({ tenants }: AutoNodesSpec): PlacedPool[] {
  return Object.entries(tenants).flatMap(([tenant, { pools }]) =>
    Object.entries(pools).map(([name, { provider, nodeTypes, quantity, limits }]) => ({
      name: `${tenant}/${name}`,
      kind: `tenant's VMs from ${provider}`,
      types: nodeTypes?.join(", ") ?? "the provider's types",
      min: quantity ?? 0,
      max: quantity ?? limits?.nodes,
      limits,
      zones: [],
    })),
  );
}
