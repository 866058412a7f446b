/**
 * A Talos cluster on AWS, put together from the constructs. What rarely changes is in one stack, and the machines are in
 * another. Deploy both with: npx cdktf deploy network cluster
 */
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { App } from "cdktf";
import {
  AddonSequence,
  Asg,
  AwsCloudController,
  Cilium,
  ClusterAutoscaler,
  ClusterStack,
  Compute,
  connectHelm,
  diskOfSize,
  Ebs,
  Iam,
  LoadBalancer,
  Network,
  runReportingErrors,
  Sqs,
  TalosCluster,
  TalosConfigs,
  TalosImages,
  type WorkerPool,
} from "cdktf-clusters";

const identity = { clusterName: "by-hand", environment: "demo" };
const region = "eu-west-1";
const versions = { talosVersion: "1.13.9", kubernetesVersion: "1.34.1" };
const DATA_GIB = 100;

const nodes = {
  "cp-01": { role: "control-plane" },
  "cp-02": { role: "control-plane" },
  "cp-03": { role: "control-plane" },
  "db-01": { role: "worker", hardware: { dataDisk: diskOfSize(DATA_GIB) } },
} as const;
const general: WorkerPool = { instanceTypes: ["m6i.large"], minSize: 1, maxSize: 5 };

function stackInAws(app: App, name: string): ClusterStack {
  const stack = new ClusterStack(app, name);
  stack.constrain(new AwsProvider(stack, "aws", { region }), "~> 6.34");
  return stack;
}

runReportingErrors(() => {
  const app = new App({ stackTraces: false });

  const base = stackInAws(app, "network");
  const network = new Network(base, "network", {
    ...identity,
    availabilityZones: ["eu-west-1a", "eu-west-1b", "eu-west-1c"],
    // Who may reach the Kubernetes and Talos APIs. Include the machine that deploys.
    adminCidrs: ["203.0.113.10/32"],
  });
  const api = new LoadBalancer(base, "api", { ...identity, network, dependsOn: network.vpc.internetAccess });
  const iam = new Iam(base, "iam", { ...identity, region, loadBalancerController: false, clusterAutoscaler: true });
  const events = new Sqs(base, "sqs", identity);
  base.output("events_url", "The queue for events", events.queue.url);

  const stack = stackInAws(app, "cluster");
  const images = new TalosImages(stack, "image", { ...versions, region });
  const configs = new TalosConfigs(stack, "talos", {
    ...identity,
    ...versions,
    platform: "aws",
    endpointHost: api.dnsName,
    certificateNames: [api.dnsName],
    externalCloudProvider: true,
    nodes,
  });
  const launch = { ...identity, network, images };
  const compute = new Compute(stack, "compute", {
    ...launch,
    nodes,
    machineConfigs: configs.nodeConfigs,
    instanceProfileNames: iam.instanceProfileNames,
  });
  const machines = Object.entries(compute.nodes);
  new Ebs(stack, "ebs", {
    ...identity,
    volumes: Object.fromEntries(
      machines.map(([name, node]) => [name, { ...node, sizeGiB: node.role === "worker" ? DATA_GIB : 0 }]),
    ),
  });
  const cluster = new TalosCluster(stack, "cluster", {
    configs,
    machines: Object.fromEntries(
      machines.map(([name, node]) => [name, { address: node.privateIp, id: node.instanceId }]),
    ),
    loadBalancerHost: api.dnsName,
    // The listeners and targets go in this stack, because the load balancer's stack cannot refer to the nodes.
    dependsOn: api.serve(compute.nodes, stack),
  });
  const asg = new Asg(stack, "pool", {
    ...launch,
    pools: { general: { ...general, machineConfig: configs.poolConfig("general", general) } },
    instanceProfileName: iam.instanceProfileNames.worker,
    dependsOn: [cluster.ready],
  });

  connectHelm(stack, cluster);
  const addons = new AddonSequence({}, [cluster.ready]);
  const controller = { ...identity, ...versions, region };
  addons.add("cilium", (props) => new Cilium(stack, "cilium", { ...props, controlPlaneCount: 3 }));
  addons.add("cloud", (props) => new AwsCloudController(stack, "cloud_controller", { ...props, ...controller }));
  addons.add(
    "autoscaler",
    (props) => new ClusterAutoscaler(stack, "autoscaler", { ...props, ...controller, pools: { general } }),
    Object.values(asg.pools).map(({ group }) => group),
  );

  stack.output("kubeconfig", "An administrator's kubeconfig", cluster.kubeconfig, true);
  stack.output("talosconfig", "An administrator's talosconfig", cluster.talosconfig, true);
  app.synth();
});
