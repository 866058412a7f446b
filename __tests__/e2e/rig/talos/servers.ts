import type { Values } from "../stand-in/values";
import type { Machine } from "./cluster";

const hostOf = (address: string) => address.split("/")[0]!;

/** Bare metal: every server that the variables have ever named is switched on, and known by its node's name. */
export class Servers {
  private readonly byAddress = new Map<string, Machine>();

  rack(nodes: Values) {
    for (const [id, node] of Object.entries(nodes)) {
      const [address, waiting] = [hostOf(node.address), hostOf(node.maintenance_address ?? node.address)];
      this.byAddress.set(waiting, { id, only: "maintenance" });
      this.byAddress.set(address, { id, only: address === waiting ? undefined : "configured" });
    }
  }

  find(address: string) {
    return this.byAddress.get(address);
  }
}
