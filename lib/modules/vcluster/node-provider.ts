import { Construct } from "constructs";
import { sortedEntries } from "../../core/collections";
import { NODE_TEMPLATES } from "../../core/versions";
import { checkProps } from "../../terraform/props";
import { KubernetesObjects, type KubernetesObject } from "../addons/objects";
import { ProviderCredentials, type Credentials } from "./credentials";
import type { VclusterPlatform } from "./platform";
import { MANAGEMENT_API, PLATFORM_NAMESPACE } from "./rules/platform";
import {
  nodeProviderProblems,
  nodeTypeName,
  placeProperties,
  SWITCHES,
  TYPE_PROPERTY,
  type NodeProviderSettings,
  type NodeType,
} from "./rules/providers";

export interface NodeProviderProps extends NodeProviderSettings {
  readonly platform: VclusterPlatform;
  /** The name by which tenants' pools refer to the provider. */
  readonly name: string;
  /** @default a sensitive variable for each of the cloud's keys, as in `ms_azure_arm_client_secret` */
  readonly credentials?: Credentials;
}

/** The timeout for a deletion, which waits for template runs. The platform allows each run to take an hour. */
export const DELETION_SECONDS = 3600;

function template({ cloud, templates = {} }: NodeProviderSettings, folder: string): object {
  const { repository = NODE_TEMPLATES[cloud].repository, commit, branch, path, login } = templates;
  const tag = commit || branch ? undefined : (templates.tag ?? NODE_TEMPLATES[cloud].tag);
  const credentials = login && { secretName: login.secret, secretNamespace: PLATFORM_NAMESPACE, key: login.key };
  return { git: { repository, tag, commit, branch, subPath: path ? `${path}/${folder}` : folder, credentials } };
}

function nodeType([type, { cpu, memory, gpu, cost, maxNodes, properties }]: [string, NodeType]): object {
  return {
    name: nodeTypeName(type),
    displayName: type,
    resources: { cpu: `${cpu}`, memory, "nvidia.com/gpu": gpu?.toString() },
    properties: { ...properties, [TYPE_PROPERTY]: type },
    cost,
    maxCapacity: maxNodes,
  };
}

function nodeProvider(props: NodeProviderProps): KubernetesObject {
  return {
    apiVersion: MANAGEMENT_API,
    kind: "NodeProvider",
    metadata: { name: props.name },
    spec: {
      displayName: props.name,
      properties: { [SWITCHES.cloudController]: "true", ...props.properties, ...placeProperties(props) },
      terraform: {
        nodeTemplate: template(props, "node"),
        nodeEnvironmentTemplate: {
          infrastructure: template(props, "environment/infrastructure"),
          kubernetes: template(props, "environment/kubernetes"),
        },
        nodeTypes: sortedEntries(props.nodeTypes).map(nodeType),
      },
    },
  };
}

/** Lets the platform create VMs in one cloud location for any tenant. Its credentials are destroyed after it. */
export class NodeProvider extends Construct {
  readonly credentials: ProviderCredentials;
  readonly objects: KubernetesObjects;

  constructor(
    scope: Construct,
    id: string,
    readonly props: NodeProviderProps,
  ) {
    super(scope, id);
    const { name, cloud, platform, credentials } = props;
    checkProps(this, props, () => nodeProviderProblems(name, props), ["cloud", "name"]);
    this.credentials = new ProviderCredentials(this, "credentials", {
      provider: name,
      cloud,
      credentials,
      namespace: platform.admin.release,
    });
    this.objects = new KubernetesObjects(this, "Resource", {
      name: `provider-${name}`,
      namespace: PLATFORM_NAMESPACE,
      objects: { provider: nodeProvider(props) },
      timeoutSeconds: DELETION_SECONDS,
      dependsOn: [platform.ready, this.credentials.resource],
    });
  }
}
