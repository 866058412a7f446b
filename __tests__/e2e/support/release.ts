/** A shipped file is deployed by the first release, and then by today's code. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { FIRST_RELEASE } from "../../support/released";
import { checkPlanIsEmpty, must, Rig, type Plan } from "../rig";
import { proxmoxOf } from "../rig/on-premises";
import { unpackRelease } from "../rig/releases";
import { credentialsFor, playPlatform } from "../rig/vcluster/platform";
import { realChanges, review } from "./plans";

/** Any update to one of these can stop or replace a node. */
const MACHINES = /^(aws_instance|aws_ebs_volume|aws_volume_attachment|proxmox_virtual_environment_vm)\./;
const DISRUPTIVE_CALL = /^(Stop|Reboot|Terminate)Instances$|^StartInstanceRefresh$|^Delete(?!Tags|PolicyVersion)/;

/** Karpenter replaces the nodes of a pool whose class changes, or whose template does beyond the requirements. */
async function karpenterTemplates(rig: Rig) {
  if (!rig.stack.resource.helm_release?.karpenter_crds) return [];
  const { stdout } = await must(rig.kubectl(["get", "ec2nodeclasses,nodepools", "--output", "json"]));
  return JSON.parse(stdout).items.map(({ spec }: any) =>
    spec.template ? [spec.template.metadata, { ...spec.template.spec, requirements: undefined }] : spec,
  );
}

/** EKS rolls a managed group when one of these changes. */
function rolledGroups({ json }: Plan) {
  const changes = ({ before, after }: any) =>
    ["launch_template", "version", "release_version"].some(
      (key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]),
    );
  return json.resource_changes.filter(({ type, change }: any) => type === "aws_eks_node_group" && changes(change));
}

/** Gives the rig, which later tests find deployed with today's code. */
export function upgradesFromRelease(name: string) {
  let rig: Rig, plan: Plan;
  beforeAll(async () => {
    const code = unpackRelease(FIRST_RELEASE);
    const variables = readFileSync(join(code, "envs", `${name}.tfvars`), "utf8");
    rig = await Rig.start({ name, variables, code, env: await credentialsFor(variables) });
    await playPlatform(rig);
    await rig.apply();
  });
  afterAll(() => rig?.stop());

  test("today's plan of the same file destroys, replaces and stops nothing", async () => {
    const released = rig.stack;
    rig.useCode();
    plan = await rig.plan();
    expect(rig.stack).not.toEqual(released);
    const harmful = Object.entries(realChanges(plan)).filter(
      ([address, action]) => MACHINES.test(address) || !["create", "update"].includes(action),
    );
    expect([harmful, rolledGroups(plan)]).toEqual([[], []]);
    expect(review(plan).exitCode).toBe(0);
  });

  test("applying it restarts no node and stages no config", async () => {
    const talosCalls = rig.uses("talos") ? rig.talos.calls : [];
    const awsCalls = rig.uses("aws") ? rig.aws.requests : [];
    const proxmoxWrites = rig.uses("proxmox") ? proxmoxOf(rig).writes : [];
    for (const record of [talosCalls, awsCalls, proxmoxWrites]) record.length = 0;
    const templates = await karpenterTemplates(rig);
    await rig.apply(["rig.tfplan"]);
    expect(talosCalls.filter(({ call, mode, rebooted }) => call !== "apply" || mode === "staged" || rebooted)).toEqual(
      [],
    );
    expect(awsCalls.map(({ action }) => action).filter((action) => DISRUPTIVE_CALL.test(action))).toEqual([]);
    expect(proxmoxWrites).toEqual([]);
    expect(await karpenterTemplates(rig)).toEqual(templates);
  });

  test("the next plan is empty", () => checkPlanIsEmpty(rig));
  return () => rig;
}
