import { describeUpstream } from "../support/upstream";
import { guardsHoldOnAws } from "./support/guards-on-aws";
import { upgradesFromRelease } from "./support/release";

describeUpstream("the first release's envs/aws.tfvars", () => {
  guardsHoldOnAws(upgradesFromRelease("aws"));
});
