import { describeUpstream } from "../support/upstream";
import { guardsHoldOnProxmox } from "./support/guards-on-proxmox";
import { neverLocksOut } from "./support/lock-outs";
import { upgradesFromRelease } from "./support/release";

describeUpstream("the first release's envs/proxmox.tfvars", () => {
  const rig = upgradesFromRelease("proxmox");
  describe("guards", () => guardsHoldOnProxmox(rig));
  describe("lock-outs", () => neverLocksOut(rig));
});
