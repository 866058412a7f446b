import { describeUpstream } from "../../support/upstream";
import { upgradesFromRelease } from "../support/release";

for (const name of ["metal", "hybrid", "af-south-1"]) {
  describeUpstream(`the first release's envs/${name}.tfvars`, () => void upgradesFromRelease(name));
}
