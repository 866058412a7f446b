import { assignableRangeRule } from "../../../core/cidr";
import { sortedEntries } from "../../../core/collections";
import { nodeLabelProblems } from "../../../core/kubernetes";
import {
  concealed,
  eachField,
  ifSet,
  patternRule,
  problem,
  under,
  wholeNumberRule,
  type Problem,
} from "../../../core/problems";
import { NODE_TEMPLATES, nodeTemplateTagRule } from "../../../core/versions";
import { CLOUDS, PLACE_PROPERTIES, type CloudName, type PlaceSetting } from "./clouds";
import { memoryAmountRule, memoryBytes, platformNameRule, secretNameRule } from "./platform";

export type Properties = Readonly<Record<string, string>>;

/** A size of VM. The platform does not verify these figures. */
export interface NodeType {
  /** The number of vCPUs. */
  readonly cpu: number;
  /** The amount of memory with its unit, such as `8Gi`. */
  readonly memory: string;
  /** The number of NVIDIA GPUs. A type with GPUs is used only for pods that request one. @default none */
  readonly gpu?: number;
  /**
   * The cost relative to the other types. The cheapest type that fits is chosen.
   * @default 10 per vCPU and 2 per GB
   */
  readonly cost?: number;
  /** The maximum number of nodes of this type across all tenants. @default any number */
  readonly maxNodes?: number;
  /** The properties by which pools can select the type. They become node labels. @default only `instance-type` */
  readonly properties?: Properties;
}

/** A git repository with the folders `node`, `environment/infrastructure` and `environment/kubernetes`. */
export interface NodeTemplates {
  /** @default the cloud's official templates */
  readonly repository?: string;
  /** The git tag to use. A repository of your own needs one of `tag`, `commit` and `branch`. */
  readonly tag?: string;
  readonly commit?: string;
  readonly branch?: string;
  /** The folder that contains the three template folders. @default the repository's root */
  readonly path?: string;
  /** The Secret in the platform's namespace that holds the login for a private repository. @default none */
  readonly login?: { readonly secret: string; readonly key: string };
}

/** The location in one cloud where the platform creates VMs, and the types of those VMs. */
export interface NodeProviderSettings {
  readonly cloud: CloudName;
  /** The Azure location. */
  readonly location?: string;
  /** The Azure resource group. */
  readonly resourceGroup?: string;
  /** The AWS or GCP region. */
  readonly region?: string;
  /** The GCP project. */
  readonly project?: string;
  /** The GCP zone. @default any zone of the region */
  readonly zone?: string;
  /**
   * The range of the network that each tenant gets, from /16 to /20.
   * @default 10.5.0.0/16 in Azure, 10.0.0.0/16 in AWS, 10.10.0.0/16 in GCP
   */
  readonly vpcCidr?: string;
  /** The node types, keyed by the cloud's name for each, such as `Standard_D2s_v5`. */
  readonly nodeTypes: Readonly<Record<string, NodeType>>;
  /** Further values for the templates. @default none */
  readonly properties?: Properties;
  /** @default the official templates, at the tag in `NODE_TEMPLATES` */
  readonly templates?: NodeTemplates;
}

export const TYPE_PROPERTY = "instance-type";
const VPC_CIDR_PROPERTY = "vcluster.com/vpc-cidr";

/** The properties that turn template features on or off. The templates treat any value but "false" as true. */
export const SWITCHES = {
  cloudController: "vcluster.com/ccm-enabled",
  loadBalancers: "vcluster.com/ccm-lb-enabled",
  volumes: "vcluster.com/csi-enabled",
} as const;

const PLACE_SETTINGS = Object.keys(PLACE_PROPERTIES) as PlaceSetting[];

/** Returns the platform's name for a node type, which must be a valid Kubernetes object name. */
export function nodeTypeName(type: string): string {
  return type.toLowerCase().replace(/[^a-z0-9]+/g, "-");
}

export function vpcCidrOf(provider: NodeProviderSettings): string {
  return provider.vpcCidr ?? CLOUDS[provider.cloud].vpcCidr;
}

/** Returns the properties that a tenant's network is built from. */
export function placeProperties(provider: NodeProviderSettings): Properties {
  const set = PLACE_SETTINGS.flatMap((name) => (provider[name] ? [[PLACE_PROPERTIES[name], provider[name]]] : []));
  return { ...Object.fromEntries(set), [VPC_CIDR_PROPERTY]: vpcCidrOf(provider) };
}

/** Validates a network's range. The templates add eight bits for a subnet, and AWS allows none smaller than /28. */
export const vpcCidrRule = assignableRangeRule(16, 20);

export function propertyProblems(properties: Properties = {}): Problem[] {
  const ours: string[] = [...Object.values(PLACE_PROPERTIES), VPC_CIDR_PROPERTY, TYPE_PROPERTY];
  const switches: string[] = Object.values(SWITCHES);
  return Object.entries(properties).flatMap(([key, value]) => [
    ...problem([key], ours.includes(key) && "this comes from the provider's own settings; set it there"),
    ...problem([key], switches.includes(key) && !["true", "false"].includes(value) && "write true or false"),
  ]);
}

function placeProblems(provider: NodeProviderSettings): Problem[] {
  const { title, required, optional } = CLOUDS[provider.cloud];
  const { zone, region } = provider;
  const each = PLACE_SETTINGS.flatMap((name) => {
    const [value, rule] = [provider[name], required[name] ?? optional?.[name]];
    if (value === undefined) return problem([name], required[name] && `missing; a provider in ${title} needs it`);
    return problem([name], rule ? rule(value) : `does not apply to ${title}; remove it`);
  });
  const elsewhere = each.length === 0 && zone && !zone.startsWith(`${region}-`);
  return [...each, ...problem(["zone"], elsewhere && `not in ${region}; use a zone such as ${region}-b`)];
}

/** Validates a type's properties. A property may offer several values, as `a,b`, or any value, as `*`. */
function typePropertyProblems(properties: Properties = {}): Problem[] {
  const asLabels = Object.entries(properties).flatMap(([key, offered]) =>
    (offered === "*" ? [""] : offered.split(",")).flatMap((value) => nodeLabelProblems({ [key]: value })).slice(0, 1),
  );
  return [...propertyProblems(properties), ...asLabels];
}

const countRule = wholeNumberRule(1, 1_000_000);
const SMALLEST_MEMORY = "512Mi";

function nodeTypeProblems(type: NodeType): Problem[] {
  const tooSmall = memoryBytes(type.memory) < memoryBytes(SMALLEST_MEMORY);
  return [
    ...(["cpu", "gpu", "cost", "maxNodes"] as const).flatMap((name) => ifSet([name], type[name], countRule)),
    ...problem(["memory"], memoryAmountRule(type.memory) ?? (tooSmall && `use ${SMALLEST_MEMORY} or more`)),
    ...under(["properties"], typePropertyProblems(type.properties)),
  ];
}

function isOfficial({ cloud, templates }: NodeProviderSettings): boolean {
  const bare = (url: string): string => url.toLowerCase().replace(/(\.git)?\/?$/, "");
  return !templates?.repository || bare(templates.repository) === bare(NODE_TEMPLATES[cloud].repository);
}

function typeNameRule(name: string, provider: NodeProviderSettings, type: string): string | undefined {
  const cloud = CLOUDS[provider.cloud];
  if (cloud.typeRule(type)) return cloud.typeRule(type);
  if (isOfficial(provider) && cloud.isArm(type)) {
    return "an Arm type, but the official templates boot amd64 images; choose another, or use templates of your own";
  }
  const twin = Object.keys(provider.nodeTypes).find((other) => nodeTypeName(other) === nodeTypeName(type));
  if (twin !== type) return `the platform would take this and ${twin} for one type; keep one`;
  const label = `${name}.${nodeTypeName(type)}`;
  return label.length > 63 ? `${label} is too long for a node label; shorten the provider's name` : undefined;
}

const refRule = patternRule(/^\w[\w./+-]*$/, "not a name that git takes");
const commitRule = patternRule(/^[0-9a-f]{40}$/, "write all 40 digits of the commit");
const pathRule = patternRule(/^\w[\w.-]*(\/\w[\w.-]*)*$/, 'write a folder in the repository, as in "templates/azure"');

function templateProblems(provider: NodeProviderSettings): Problem[] {
  const { repository, tag, commit, branch, path, login } = provider.templates ?? {};
  const refs = [tag, commit, branch].filter((ref) => ref !== undefined).length;
  const unusable = repository !== undefined && !/^https:\/\/[^\s/@]+\/\S+$/.test(repository);
  const official = isOfficial(provider);
  return [
    // The URL is concealed, because the part before an @ may be an access token.
    ...concealed(problem(["repository"], unusable && "write an https:// address, with no user name or token in it")),
    ...problem([], refs > 1 && "keep one of tag, commit and branch"),
    ...problem([], !official && refs === 0 && "missing a tag, commit or branch; name the one to use"),
    ...eachField({
      tag: tag !== undefined && (official ? nodeTemplateTagRule(tag) : refRule(tag)),
      commit: commit !== undefined && commitRule(commit),
      branch:
        branch !== undefined &&
        (official ? "the official templates' branches move on to newer platforms; use a tag" : refRule(branch)),
      path: path !== undefined && (official ? "applies to a repository of your own" : pathRule(path)),
    }),
    ...problem(["login", "secret"], login && secretNameRule(login.secret)),
  ];
}

export function nodeProviderProblems(name: string, provider: NodeProviderSettings): Problem[] {
  const types = sortedEntries(provider.nodeTypes);
  return [
    ...problem([], platformNameRule(name)),
    ...placeProblems(provider),
    ...problem(["vpcCidr"], vpcCidrRule(vpcCidrOf(provider))),
    ...problem(["nodeTypes"], types.length === 0 && "list a type, with its cpu and memory"),
    ...types.flatMap(([type, settings]) =>
      under(["nodeTypes", type], problem([], typeNameRule(name, provider, type)), nodeTypeProblems(settings)),
    ),
    ...under(["properties"], propertyProblems(provider.properties)),
    ...under(["templates"], templateProblems(provider)),
  ];
}
