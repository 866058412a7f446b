import { describeUpstream } from "../../support/upstream";
import { upgradesFromRelease } from "../support/release";

describeUpstream("the first release's envs/auto-nodes.tfvars", () => void upgradesFromRelease("auto-nodes"));
