import { describeUpstream } from "../../support/upstream";
import { guardsHoldOnAws } from "../support/guards-on-aws";
import { neverLocksOut } from "../support/lock-outs";
import { deployedWithTofu } from "../support/tofu";

describeUpstream("envs/aws.tfvars under OpenTofu", () => {
  const rig = deployedWithTofu("aws");
  describe("guards", () => guardsHoldOnAws(rig));
  describe("lock-outs", () => neverLocksOut(rig));
});
