import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { tcp, type Port } from "../../core/ports";
import type { Problem } from "../../core/problems";
import type { ClusterSpec, Hosting } from "../../spec/cluster";
import type { PolicyScope, Statement } from "../aws/policies/document";
import type { Role } from "../aws/role";
import type { AddonProps, Chart, HelmChart } from "./chart";
import type { ControllerPolicy, Grant, Permissions } from "./permissions";
import type { Placement } from "./pods";
import type { AddonSequence } from "./sequence";

/**
 * The stages in which add-ons are installed, in order: the pod network, node initialisation, the controllers, the
 * workloads that may need nodes from a pool, and the services that the user's own workloads rely on.
 */
export type Stage = "network" | "nodes" | "controllers" | "workloads" | "services";

/** Everything that the project knows about one add-on. `ADDONS` lists them for every platform. */
export interface AddonDefinition {
  readonly chart: Chart;
  readonly stage: Stage;
  /** Whether a platform offers the add-on at all. By default every platform does. */
  readonly runsOn?: (hosting: Hosting) => boolean;
  /** The variable that turns the add-on off when it is false. */
  readonly enabledBy?: string;
  /** Returns the reason if the cluster does not need the add-on. `requested` is the value of `enabledBy`. */
  readonly whyOff?: (cluster: ClusterSpec, requested?: boolean) => string | false;
  /** The variables that `whyOff` and `check` depend on. No problem is reported while one of them is invalid. */
  readonly follows?: readonly string[];
  /** Validates the add-on against the rest of the cluster, whether the add-on is on or off. */
  readonly check?: (cluster: ClusterSpec) => Problem[];
  /** The add-on's AWS permissions. The platform decides how the pods receive them. */
  readonly permissions?: Pick<ControllerPolicy, "name" | "id"> & {
    readonly statements: (scope: PolicyScope, hosting: Hosting) => readonly Statement[];
    /** Whether the pods cannot use their node's role, as they are not on the host network. */
    readonly needsOwnIdentity?: boolean;
  };
  /** The ports on the control planes' host network that workers may reach. */
  readonly ports?: readonly Port[] | ((cluster: ClusterSpec) => readonly Port[]);
  /** Installs the chart. Only an autoscaler returns a value, which is the resource that its pools depend on. */
  readonly install?: (context: AddonContext) => ITerraformDependable | undefined;
}

/** The AWS resources that a stack provides to its add-ons. */
export interface AwsHost {
  readonly permissions: Permissions;
  /** For the add-ons that need an identity of their own. @default `permissions` */
  readonly ownIdentities?: Permissions;
  readonly vpcId: string;
  /** The resources that must exist before Cluster Autoscaler looks for the pools' Auto Scaling groups. */
  readonly groups?: readonly ITerraformDependable[];
  /** The settings for Karpenter's nodes. `access` is the resource that lets those nodes join the cluster. */
  readonly karpenter?: {
    readonly clusterEndpoint: string;
    readonly nodeRole: Role;
    readonly access?: ITerraformDependable;
    readonly reservedInterfaces?: number;
  };
}

export interface AddonContext {
  readonly scope: Construct;
  readonly cluster: ClusterSpec;
  /** The placement of pods on nodes that no autoscaler removes. */
  readonly placement: Placement;
  readonly sequence: AddonSequence;
  /** The AWS resources. `controller` has the cluster's name, region and version, and the add-on's credentials. */
  readonly aws: AwsHost & { readonly controller: PolicyScope & Grant["credentials"] & { kubernetesVersion: string } };
  /** Installs the chart after the earlier add-ons, its permissions and `needs`, unless the user installs it. */
  add(build: (props: AddonProps) => HelmChart, needs?: readonly ITerraformDependable[]): undefined;
  /** Works like `add`, for a chart that the pods of later add-ons need in order to start. */
  addFoundation(build: (props: AddonProps) => HelmChart): undefined;
}

export function metricsPort(name: string, port: number): Port {
  return tcp(`${name}-metrics`, `Metrics of ${name}`, port);
}
