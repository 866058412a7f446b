/**
 * One VPC with a Talos cluster and an EKS cluster in it, as three stacks. Deploy them with:
 * npx cdktf deploy network blue green
 */
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { App } from "cdktf";
import {
  ClusterStack,
  createStack,
  defineEnvironment,
  runReportingErrors,
  SharedVpc,
  TalosAwsStack,
} from "cdktf-clusters";

const region = "eu-west-1";

runReportingErrors(() => {
  const app = new App({ stackTraces: false });

  const network = new ClusterStack(app, "network");
  network.constrain(new AwsProvider(network, "aws", { region }), "~> 6.34");
  const vpc = new SharedVpc(network, "vpc", {
    name: "shared",
    environment: "demo",
    availabilityZones: ["eu-west-1a", "eu-west-1b", "eu-west-1c"],
  });

  // `vpc.variables` has the zones, and tokens for the ids of the VPC and its subnets.
  const shared = { ...vpc.variables, region, allowed_admin_cidrs: ["203.0.113.10/32"] };
  const worker_pools = { general: { instance_types: ["m6i.large"], min_size: 0, max_size: 5 } };

  const blue = new TalosAwsStack(
    app,
    defineEnvironment("blue", {
      ...shared,
      cluster_name: "blue",
      environment: "blue",
      talos_version: "v1.13.9",
      kubernetes_version: "1.34.1",
      worker_count: 0,
      worker_pools,
    }),
  );
  const green = createStack(
    app,
    defineEnvironment("green", {
      ...shared,
      platform: "eks",
      cluster_name: "green",
      environment: "green",
      kubernetes_version: "1.36",
      worker_pools,
    }),
  );

  // Pods in green may reach a NodePort in blue. The rule is in green's stack, which is therefore deployed after blue's.
  green.connections.allowTo(blue.network.securityGroups.groups.worker, 30080, { name: "blue" });

  app.synth();
});
