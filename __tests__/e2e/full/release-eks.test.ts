import { describeUpstream } from "../../support/upstream";
import { upgradesFromRelease } from "../support/release";

describeUpstream("the first release's envs/eks.tfvars", () => void upgradesFromRelease("eks"));
