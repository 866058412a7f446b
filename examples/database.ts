/**
 * An EKS cluster, and a second stack with a database, a queue and a bucket that the pods of one service account may
 * use. Deploy both with: npx cdktf deploy shop shop-data
 */
import { DataAwsCallerIdentity } from "@cdktf/provider-aws/lib/data-aws-caller-identity";
import { DbInstance } from "@cdktf/provider-aws/lib/db-instance";
import { DbSubnetGroup } from "@cdktf/provider-aws/lib/db-subnet-group";
import { IamRolePolicy } from "@cdktf/provider-aws/lib/iam-role-policy";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { S3Bucket } from "@cdktf/provider-aws/lib/s3-bucket";
import { SecurityGroup } from "@cdktf/provider-aws/lib/security-group";
import { App } from "cdktf";
import {
  ClusterStack,
  connectHelm,
  createStack,
  defineEnvironment,
  KubernetesObjects,
  runReportingErrors,
  Sqs,
} from "cdktf-clusters";

const region = "eu-west-1";
const POSTGRES = 5432;

runReportingErrors(() => {
  const app = new App({ stackTraces: false });
  const shop = createStack(
    app,
    defineEnvironment("shop", {
      platform: "eks",
      cluster_name: "shop",
      environment: "demo",
      region,
      availability_zones: ["eu-west-1a", "eu-west-1b"],
      kubernetes_version: "1.36",
      allowed_admin_cidrs: ["203.0.113.10/32"],
      worker_pools: { general: { instance_categories: ["m"], limits: { cpu: 32 } } },
      service_accounts: { "shop/api": {} },
    }),
  );
  // A chart of your own is installed after the cluster's add-ons.
  shop.addons.addChart(shop, "cert_manager", {
    chart: { name: "cert-manager", repository: "oci://quay.io/jetstack/charts", version: "v1.21.1" },
    namespace: "cert-manager",
    createNamespace: true,
    values: [{ crds: { enabled: true } }],
  });

  const data = new ClusterStack(app, "shop-data");
  data.constrain(new AwsProvider(data, "aws", { region }), "~> 6.34");
  const group = new SecurityGroup(data, "database", { name: "shop-database", vpcId: shop.vpc.vpcId });
  const subnets = new DbSubnetGroup(data, "subnets", { subnetIds: Object.values(shop.vpc.privateSubnetIds) });
  const database = new DbInstance(data, "orders", {
    identifier: "shop-orders",
    engine: "postgres",
    instanceClass: "db.t4g.small",
    allocatedStorage: 20,
    storageEncrypted: true,
    username: "owner",
    manageMasterUserPassword: true,
    iamDatabaseAuthenticationEnabled: true,
    dbSubnetGroupName: subnets.name,
    vpcSecurityGroupIds: [group.id],
    finalSnapshotIdentifier: "shop-orders-final",
  });
  const jobs = new Sqs(data, "jobs", { clusterName: "shop", environment: "demo", name: "shop-jobs" });
  const invoices = new S3Bucket(data, "invoices", { bucketPrefix: "shop-invoices-" });

  // The rule and the grants go in shop-data, as that stack is built from the other.
  shop.connections.allowTo(group, POSTGRES);
  const api = shop.serviceAccount("shop/api");
  api.grantSendMessages(jobs);
  api.grantReadWrite(invoices, "invoices/*");

  // The pods sign in as the database's user `api`, which its owner creates and grants `rds_iam`.
  const { accountId } = new DataAwsCallerIdentity(data, "caller");
  const user = `arn:aws:rds-db:${region}:${accountId}:dbuser:${database.resourceId}/api`;
  new IamRolePolicy(data, "sign_in", {
    role: api.resource.name,
    policy: JSON.stringify({
      Version: "2012-10-17",
      Statement: [{ Effect: "Allow", Action: "rds-db:connect", Resource: user }],
    }),
  });

  connectHelm(data, shop.cluster);
  const addresses = { DATABASE_HOST: database.address, JOBS_URL: jobs.queue.url, INVOICES_BUCKET: invoices.bucket };
  new KubernetesObjects(data, "addresses", {
    name: "addresses",
    namespace: "shop",
    objects: { addresses: { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "addresses" }, data: addresses } },
  });

  app.synth();
});
