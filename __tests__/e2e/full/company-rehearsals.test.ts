import { BOUNDARY, DEPLOY_ROLE, keyIn } from "../../support/account";
import { describeUpstream } from "../../support/upstream";
import { shipped } from "../../support/variables";
import { rehearse } from "../support/rehearse";

const RULES = {
  assume_role_arn: DEPLOY_ROLE,
  permissions_boundary: BOUNDARY,
  vpc_endpoints: ["s3", "sts"],
  enable_flow_logs: true,
  enable_termination_protection: true,
  enable_event_queues: true,
  security_group_rules: { ssh: { group: "worker", port: 22, cidrs: ["10.20.0.0/16"] } },
};

describeUpstream("the other kinds of cluster in a company's account", () => {
  test.each([
    ["hybrid", { enable_storage: true, etcd_backup: {} }],
    ["omni", {}],
    ["auto-nodes", {}],
  ])("%s passes the rehearsal, with every request allowed by its policy", async (name, more) => {
    const variables: any = await shipped(name);
    const { code, output } = await rehearse(name, {
      ...variables,
      ...RULES,
      kms_key_arn: keyIn(variables.region),
      ...more,
    });
    expect({ code, output }).toEqual({ code: 0, output: expect.stringMatching(/allows every request \.\.\. ok/) });
  });
});
