/** A program written against format 1, with its root and its deep imports. `addresses.txt` has what it made there. */
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { App, TerraformStack, TerraformVariable } from "cdktf";
import {
  Asg,
  Cilium,
  ClusterStack,
  Compute,
  countedNodes,
  createStack,
  defineEnvironment,
  Ebs,
  EksStack,
  Iam,
  KubernetesObjects,
  LoadBalancer,
  Network,
  PodRole,
  printWarnings,
  runReportingErrors,
  TalosAwsStack,
  TalosCluster,
  TalosConfigs,
  TalosImages,
  type AsgPool,
  type Environment,
} from "cdktf-clusters";
import { SpotHandler } from "cdktf-clusters/modules/addons/spot-handler";
import { actions } from "cdktf-clusters/modules/aws/policies/document";
import { EC2_TRUST, Role } from "cdktf-clusters/modules/aws/role";
import { Sqs } from "cdktf-clusters/modules/aws/sqs";
import { poolPatches } from "cdktf-clusters/modules/talos/patches";
import { identityOf } from "cdktf-clusters/stacks/aws-parts";
import { hcl } from "cdktf-clusters/terraform/expressions";
import { Guard } from "cdktf-clusters/terraform/guard";

const region = "eu-west-1";
const zones = ["eu-west-1a", "eu-west-1b"];
const common = { region, availability_zones: zones, allowed_admin_cidrs: ["192.168.7.0/24"], tags: { CostCentre: 42 } };

function byHand(stack: TerraformStack): void {
  new AwsProvider(stack, "aws", { region });
  const team = new TerraformVariable(stack, "team", { type: "string" }).stringValue;
  const identity = { clusterName: stack.node.id, environment: stack.node.id, tags: { Team: team } };
  const versions = { talosVersion: "1.12.11", kubernetesVersion: "1.34.1" };
  const nodes = countedNodes(3, 1);
  const network = new Network(stack, "network", { ...identity, availabilityZones: zones, adminCidrs: ["10.9.0.0/16"] });
  const api = new LoadBalancer(stack, "api", { ...identity, network, dependsOn: network.vpc.internetAccess });
  const iam = new Iam(stack, "iam", { ...identity, region, clusterAutoscaler: true });
  const images = new TalosImages(stack, "images", { ...versions, region });
  const configs = new TalosConfigs(stack, "talos", {
    ...identity,
    ...versions,
    platform: "aws",
    endpointHost: api.dnsName,
    nodes,
  });
  const compute = new Compute(stack, "compute", {
    ...identity,
    nodes,
    network,
    images,
    machineConfigs: configs.nodeConfigs,
  });
  const each = Object.entries(compute.nodes);
  new Ebs(stack, "ebs", {
    ...identity,
    volumes: Object.fromEntries(each.map(([name, node]) => [name, { ...node, sizeGiB: 20 }])),
  });
  const cluster = new TalosCluster(stack, "cluster", {
    configs,
    machines: Object.fromEntries(each.map(([name, node]) => [name, { address: node.privateIp, id: node.instanceId }])),
    loadBalancerHost: api.dnsName,
    dependsOn: api.serve(compute.nodes),
  });
  const machineConfig = configs.poolConfig("batch", { spot: true }, poolPatches("batch", { labels: { team: "data" } }));
  const batch: AsgPool = { instanceTypes: ["m6i.large"], minSize: 0, maxSize: 3, spot: true, machineConfig };
  new Asg(stack, "pool", {
    ...identity,
    network,
    images,
    pools: { batch },
    instanceProfileName: iam.instanceProfileNames.worker,
  });
  new HelmProvider(stack, "helm", { kubernetes: { host: cluster.access.host } });
  const cilium = new Cilium(stack, "cilium", { controlPlaneCount: 3, dependsOn: [cluster.ready] });
  new SpotHandler(stack, "spot", { dependsOn: [cilium.release] });

  const { queue } = new Sqs(stack, "sqs", identity);
  const role = new Role(stack, "reader", { ...identity, region, name: "reader", trust: EC2_TRUST });
  role.grant("events", [{ Action: actions("sqs", "ReceiveMessage DeleteMessage"), Resource: queue.arn }]);
  new Guard(stack, "queue_guard", { kind: "node", ids: { events: hcl`${queue}.id` } });
}

runReportingErrors(async () => {
  // Variables as programs had them while they were untyped: parsed, from the process, widened, and converted.
  const parsed: Record<string, unknown> = JSON.parse('{ "cluster_name": "lab", "environment": "lab" }');
  const eks = { ...common, platform: "eks", cluster_name: "shop", environment: "shop", kubernetes_version: 1.34 };
  const workers = { role: "worker", data_volume_size: "50" };
  const talos = { talos_version: "v1.12.11", kubernetes_version: "1.34.1" };
  const environments: Environment[] = [
    defineEnvironment("lab", { ...common, ...talos, ...parsed, worker_count: process.env.WORKERS ?? "1" }),
    defineEnvironment("shop", eks),
    defineEnvironment("named", {
      ...common,
      ...talos,
      cluster_name: "named",
      environment: "named",
      project: null,
      enable_ssm: "true",
      nodes: { "cp-01": { role: "control-plane" }, "db-01": workers },
    }),
  ];
  printWarnings(environments);

  const app = new App({ stackTraces: false });
  for (const environment of environments) {
    const stack = createStack(app, environment);
    if (stack instanceof TalosAwsStack && environment.platform === "aws") {
      stack.output(
        "queue_url",
        `Where ${identityOf(environment.variables).clusterName}'s events go`,
        stack.sqs.queue.url,
      );
      stack.addons.add("aws-node-termination-handler", (props) => new SpotHandler(stack, "own_spot", props));
    }
    if (stack instanceof EksStack) {
      const role = new PodRole(stack, "api_role", { cluster: stack.cluster, name: "api" });
      role.grant("docs", [{ Action: ["s3:GetObject"], Resource: "arn:aws:s3:::docs/*" }]);
      const account = { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "api" } };
      new KubernetesObjects(stack, "api", {
        name: "api",
        objects: { account },
        dependsOn: [role.associate("api"), ...stack.addons.installed],
      });
    }
  }
  byHand(new ClusterStack(app, "readable"));
  byHand(new TerraformStack(app, "hashed"));
  app.synth();
});
