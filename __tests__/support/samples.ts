import { readLayers } from "../../lib/config/extends";
import { mergeLayers } from "../../lib/config/layers";
import { VARIABLE_SHAPES } from "../../lib/platforms";
import { SCENARIOS } from "./golden";
import { shipped } from "./variables";

const oidc = { issuer_url: "https://login.corp.net", client_id: "k8s", admin_groups: ["admins"], scopes: ["email"] };
const manifests = { own: [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" }, data: { b: "c" } }] };
const patch = { machine: { sysctls: { "vm.swappiness": "1" }, certSANs: ["a.corp.net"] } };

/** Variables that between them use every construct: the golden scenarios, and what those leave out. */
export async function sampleVariables(): Promise<any[]> {
  const [aws, eks, autoNodes, hybrid, omni] = await Promise.all<any>(
    ["aws", "eks", "auto-nodes", "hybrid", "omni"].map(shipped),
  );
  const { providers } = autoNodes.auto_nodes;
  const azure = { ...providers["ms-azure"], create_credentials: true };
  const serviceAccounts = { "a/b": { policy_arns: ["arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"] } };
  return [
    ...(await Promise.all(
      SCENARIOS.map(async (file) => mergeLayers((await readLayers(file)) as any, VARIABLE_SHAPES).raw),
    )),
    { ...aws, talos_ami: "ami-0aaaaaaaaaaaaaaaa", vpc_cidr: "10.7.0.0/16", config_patches: [patch], manifests },
    {
      ...eks,
      oidc,
      admin_role_arns: ["arn:aws:iam::111122223333:role/admin"],
      vpc_cidr: "10.7.0.0/16",
      service_accounts: serviceAccounts,
    },
    {
      ...autoNodes,
      auto_nodes: {
        ...autoNodes.auto_nodes,
        activated: true,
        azure_subscription_id: "11111111-2222-3333-4444-555555555555",
        providers: { ...providers, "ms-azure": azure },
      },
    },
    {
      ...hybrid,
      enable_storage: true,
      load_balancer_addresses: ["192.168.40.200/29"],
      site_cidrs: ["192.0.3.0/24"],
      vpc_cidr: "10.7.0.0/16",
      etcd_backup: { bucket: "mine" },
    },
    { ...omni, config_patches: [patch], tags: { Team: "data" } },
  ];
}
