import { describeUpstream } from "../../support/upstream";
import { guardsHoldOnProxmox } from "../support/guards-on-proxmox";
import { neverLocksOut } from "../support/lock-outs";
import { deployedWithTofu } from "../support/tofu";

describeUpstream("envs/proxmox.tfvars under OpenTofu", () => {
  const rig = deployedWithTofu("proxmox");
  describe("guards", () => guardsHoldOnProxmox(rig));
  describe("lock-outs", () => neverLocksOut(rig));
});
