import { join } from "node:path";
import { sortedEntries } from "../../core/collections";
import type { NodeRole } from "../../core/nodes";
import { InputError } from "../../core/problems";
import { minorOf, TALOS_VERSIONS } from "../../core/versions";
import { platformNamed, type Environment } from "../../platforms";
import type { TalosClusterSpec } from "../../spec/cluster";
import type { TalosMachines } from "../../spec/machines";
import type { Operation } from "../../spec/operation";
import type { EnvironmentOptions } from "../arguments";
import { loadEnvironment } from "../environment";
import { talosctlMinor, talosctlWith } from "../talosctl";
import { fetchCredentials, type Credentials, type Deployment } from "./credentials";
import { Kubernetes } from "./kubernetes";
import { scratchFolder, writePrivately } from "./private-files";
import { readOutputs } from "./stack";
import { Talos } from "./talos";

/** A fixed node that the state has. The file may have dropped it since. */
export interface DeployedNode {
  readonly name: string;
  readonly role: NodeRole;
  readonly address: string;
}

/** A deployed cluster, with clients that hold its own credentials. */
export interface Connection extends Deployment {
  readonly credentials: Credentials;
  readonly kubernetes: Kubernetes;
  /** The fixed nodes, control planes first. */
  readonly nodes: readonly DeployedNode[];
}

/** A connection to a Talos cluster that Terraform manages. */
export interface TalosConnection extends Connection {
  readonly spec: TalosClusterSpec;
  readonly operation: Extract<Operation, { manager: "terraform" }>;
  readonly machines: TalosMachines;
  readonly talos: Talos;
  readonly controlPlanes: readonly DeployedNode[];
}

export function hasTalos(connection: Connection): connection is TalosConnection {
  return connection.operation.manager === "terraform";
}

const WHOSE_JOB = {
  eks: "EKS runs the control plane and etcd, and a deploy upgrades the cluster and replaces its nodes; see docs/eks.md",
  omni: "Omni upgrades, restarts and backs up this cluster, and a deploy tells it the versions; see docs/omni.md",
  talhelper: "talhelper holds this cluster's secrets, so use it and talosctl; see docs/talhelper.md",
};

async function locate(environment: Environment, served: readonly Operation["manager"][]): Promise<Deployment> {
  const { name, spec } = environment;
  const operation = platformNamed(environment.platform).operation(spec);
  if (operation.manager !== "terraform" && !served.includes(operation.manager)) {
    throw new InputError([`${name}: ${WHOSE_JOB[operation.manager]}`]);
  }
  return { name, spec, operation, outputs: await readOutputs(name), scratch: scratchFolder() };
}

/** Finds the deployed stack of any cluster whose credentials can be fetched. */
export async function findDeployment(env: string, { envs }: EnvironmentOptions): Promise<Deployment> {
  return locate(await loadEnvironment(env, envs), ["eks", "omni"]);
}

async function startTalos(talosconfig: string, { name, spec }: Deployment): Promise<Talos> {
  const talosctl = talosctlWith(talosconfig);
  const minor = await talosctlMinor(talosctl);
  if (minor && TALOS_VERSIONS.includes(minor)) return new Talos(talosctl, minor);
  const wanted = minorOf((spec as TalosClusterSpec).talos.talosVersion);
  throw new InputError([
    `${name}: talosctl ${minor ?? "of an unknown version"} is not supported; install talosctl ${wanted}`,
  ]);
}

async function open(environment: Environment, served: readonly Operation["manager"][]): Promise<Connection> {
  const deployment = await locate(environment, served);
  const { scratch, outputs } = deployment;
  const credentials = await fetchCredentials(deployment);
  const saved = (name: keyof Credentials): string => {
    writePrivately(join(scratch, name), credentials[name] ?? "");
    return join(scratch, name);
  };
  const withRole = (role: NodeRole, addresses: Readonly<Record<string, string>> = {}): DeployedNode[] =>
    sortedEntries(addresses).map(([name, address]) => ({ name, role, address }));
  const controlPlanes = withRole("control-plane", outputs.control_plane_private_ips);
  return {
    ...deployment,
    credentials,
    kubernetes: new Kubernetes(saved("kubeconfig"), scratch),
    nodes: [...controlPlanes, ...withRole("worker", outputs.worker_private_ips)],
    ...(deployment.operation.manager === "terraform" && {
      controlPlanes,
      machines: platformNamed(environment.platform).machines?.(environment.spec),
      talos: await startTalos(saved("talosconfig"), deployment),
    }),
  };
}

export async function connectToAny(env: string, { envs }: EnvironmentOptions): Promise<Connection> {
  return open(await loadEnvironment(env, envs), ["eks", "omni"]);
}

export async function connectToTalos(env: string, { envs }: EnvironmentOptions): Promise<TalosConnection> {
  return (await open(await loadEnvironment(env, envs), [])) as TalosConnection;
}
