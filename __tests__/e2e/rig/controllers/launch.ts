/** The real controllers, and all that the rig adds to the arguments and the environment of their pods. */
import type { Moto } from "../aws/moto";
import { goProgram } from "../go-programs";
import type { Hardware } from "../nodes/machine";
import { freePort } from "../process";
import { findProgram } from "../programs";

export interface Container {
  args: string[];
  env: Record<string, string>;
  /** The text of each file that the pod mounts, by its path. */
  files: Record<string, string>;
}

/** A container as it is started, with the URL that answers 200 while it is ready. */
export type Launch = Container & { health?: string };

export interface Controller {
  name: string;
  image: RegExp;
  path(): string | undefined;
  /** The programs of the pod's further containers that run too, by container name. */
  sidecars?: Record<string, () => string | undefined>;
  /** The Service through which the API server calls it. */
  service?: string;
  launch(container: Container, moto: Moto, machine: Hardware): Launch;
}

/** Before version 2, the AWS SDK takes an endpoint only from this file. */
const serviceOverrides = ({ region, config }: Moto, services: string[]) =>
  services
    .map((service, index) => {
      const settings = [`Service = ${service}`, `Region = ${region}`, `SigningRegion = ${region}`];
      return [`[ServiceOverride "${index + 1}"]`, ...settings, `URL = ${config.endpoint}`, ""].join("\n");
    })
    .join("");

/** Adds `text` to the pod's cloud config, or gives the pod `fallback` with it. */
function withCloudConfig({ args, env, files }: Container, text: string, fallback = ""): Container {
  const own = args.find((arg) => arg.startsWith("--cloud-config="))?.split("=")[1];
  const path = own ?? "/etc/rig/cloud.conf";
  return {
    args: own ? args : [...args, `--cloud-config=${path}`],
    env,
    files: { ...files, [path]: (own ? files[own] : fallback) + text },
  };
}

export const CLOUD_CONTROLLER: Controller = {
  name: "aws-cloud-controller-manager",
  image: /provider-aws\/cloud-controller-manager/,
  path: () => goProgram("aws-cloud-controller-manager"),
  launch(container, moto, { instance }) {
    // On EC2 it would learn these from the metadata service and its own instance.
    const { VpcId, SubnetId, Tags = [] } = moto.instances.all.get(instance?.id ?? "")?.instance ?? {};
    const cluster = Tags.find(({ Key }) => Key === "KubernetesCluster")?.Value;
    const own = `[Global]\nRegion = ${moto.region}\nVPC = ${VpcId}\nSubnetID = ${SubnetId}\nKubernetesClusterID = ${cluster}\n`;
    const { args, ...rest } = withCloudConfig(container, serviceOverrides(moto, ["EC2"]), own);
    return { ...rest, args: [...args, "--secure-port=0", "--leader-elect=false"] };
  },
};

export const AUTOSCALERS: Controller[] = [
  {
    name: "cluster-autoscaler",
    image: /autoscaling\/cluster-autoscaler/,
    path: () => findProgram("cluster-autoscaler"),
    launch(container, moto) {
      const address = `127.0.0.1:${freePort()}`;
      const { args, ...rest } = withCloudConfig(container, serviceOverrides(moto, ["autoscaling", "ec2", "eks"]));
      return { ...rest, args: [...args, `--address=${address}`], health: `http://${address}/health-check` };
    },
  },
  {
    name: "karpenter",
    image: /karpenter\/controller/,
    path: () => findProgram("karpenter"),
    launch({ env, ...rest }) {
      const ports = { METRICS_PORT: String(freePort()), HEALTH_PROBE_PORT: String(freePort()) };
      // moto has no Pricing API, so Karpenter uses the prices that are built into it.
      const health = `http://127.0.0.1:${ports.HEALTH_PROBE_PORT}/readyz`;
      return { ...rest, env: { ...env, ...ports, ISOLATED_VPC: "true" }, health };
    },
  },
  {
    // Its port is fixed, so one rig can run it for one pool.
    name: "cluster-proportional-autoscaler",
    image: /cpa\/cluster-proportional-autoscaler/,
    path: () => findProgram("cluster-proportional-autoscaler"),
    launch: (container) => ({ ...container, health: "http://127.0.0.1:8080/healthz" }),
  },
];
