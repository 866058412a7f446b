import { describeUpstream } from "../../support/upstream";
import { upgradesFromRelease } from "../support/release";

describeUpstream("the first release's envs/omni.tfvars", () => void upgradesFromRelease("omni"));
