/** The resources that a node shows through COSI: those that `talosctl get`, `patch` and `upgrade-k8s` read for us. */
import { stringify } from "yaml";
import { mapValues, type Values } from "../stand-in/values";
import type { TalosRequest } from "./apid";
import type { TalosCluster } from "./cluster";
import type { TalosNode } from "./node";
import { encodeSpec, failure } from "./protocol";

interface Entry {
  id: string;
  version?: number;
  annotations?: Values;
  yaml: unknown;
  proto?: Buffer;
}

interface Kind {
  namespace: string;
  entries(node: TalosNode, cluster: TalosCluster): Entry[];
}

/** The static pods, with the section of the config that each is made from. */
export const COMPONENTS = {
  "kube-apiserver": "apiServer",
  "kube-controller-manager": "controllerManager",
  "kube-scheduler": "scheduler",
};

const component = (id: keyof typeof COMPONENTS): Kind => ({
  namespace: "controlplane",
  entries(node) {
    if (!node.running?.isControlPlane) return [];
    const spec = { enabled: true, image: node.running.cluster[COMPONENTS[id]].image };
    const proto = encodeSpec(id === "kube-apiserver" ? "ApiServer" : "Component", spec);
    return [{ id, version: node.revisionOf(COMPONENTS[id]), yaml: spec, proto }];
  },
});

const toStruct = (object: Values): Values => ({
  fields: mapValues(object, (value) =>
    typeof value === "string" ? { stringValue: value } : { structValue: toStruct(value) },
  ),
});

function bootstrapToken({ running }: TalosNode): Entry {
  const [id, secret] = running!.cluster.token.split(".");
  const object = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: `bootstrap-token-${id}`, namespace: "kube-system" },
    type: "bootstrap.kubernetes.io/token",
    data: { "token-id": btoa(id), "token-secret": btoa(secret) },
  };
  return {
    id: "00-kubelet-bootstrapping-token",
    yaml: [object],
    proto: encodeSpec("Manifest", { items: [{ object: toStruct(object) }] }),
  };
}

function machineStatus(node: TalosNode, { etcd }: TalosCluster) {
  const hasEtcd = etcd?.hasQuorum && etcd.active.some((member) => member.node === node);
  const service = node.health !== "healthy" ? "kubelet" : node.running!.isControlPlane && !hasEtcd && "etcd";
  const unmetConditions = service ? [{ name: "services", reason: `service "${service}" not healthy` }] : [];
  return { stage: node.stoppingFor ?? "running", status: { ready: !service, unmetConditions } };
}

const KINDS: Record<string, Kind> = {
  "MachineConfigs.config.talos.dev": {
    namespace: "config",
    entries: (node) =>
      Object.entries({ persistent: node.persistedSinceBoot, v1alpha1: node.running }).flatMap(([id, config]) =>
        config
          ? {
              id,
              annotations: { "talos.dev/yaml-spec": "1" },
              yaml: config.text,
              proto: encodeSpec("Config", { yaml: Buffer.from(config.text) }),
            }
          : [],
      ),
  },
  "MachineStatuses.runtime.talos.dev": {
    namespace: "runtime",
    entries: (node, cluster) => [{ id: "machine", yaml: machineStatus(node, cluster) }],
  },
  "ExtensionStatuses.runtime.talos.dev": {
    namespace: "runtime",
    entries: ({ schematic }, { factory }) =>
      [
        ...(factory.extensionsOf(schematic) ?? []).map((name) => ({
          name: name.replace("siderolabs/", ""),
          version: "v1.0.0",
        })),
        ...(schematic ? [{ name: "schematic", version: schematic }] : []),
      ].map((metadata, index) => ({ id: String(index), yaml: { image: `${index}.sqsh`, metadata } })),
  },
  "APIServerConfigs.kubernetes.talos.dev": component("kube-apiserver"),
  "ControllerManagerConfigs.kubernetes.talos.dev": component("kube-controller-manager"),
  "SchedulerConfigs.kubernetes.talos.dev": component("kube-scheduler"),
  "Manifests.kubernetes.talos.dev": { namespace: "controlplane", entries: (node) => [bootstrapToken(node)] },
  "ResourceDefinitions.meta.cosi.dev": {
    namespace: "meta",
    entries: () =>
      Object.entries(KINDS).map(([resourceType, { namespace: defaultNamespace }]) => {
        const plural = resourceType.split(".")[0]!.toLowerCase();
        const spec = { resourceType, defaultNamespace, allAliases: [plural, plural.replace(/(?<=us)es$|s$/, "")] };
        return { id: resourceType.toLowerCase(), yaml: spec, proto: encodeSpec("Definition", spec) };
      }),
  },
};

function resourcesOf({ node, body: { namespace, type } }: TalosRequest, cluster: TalosCluster) {
  const kind = KINDS[type];
  return (kind && kind.namespace === namespace ? kind.entries(node, cluster) : []).map(
    ({ id, version = 1, annotations, yaml, proto }) => ({
      metadata: { namespace, type, id, version: String(version), phase: "running", annotations },
      spec: { protoSpec: proto, yamlSpec: stringify(yaml, { lineWidth: 0 }) },
    }),
  );
}

function find(request: TalosRequest, cluster: TalosCluster) {
  const { namespace, type, id } = request.body;
  const resource = resourcesOf(request, cluster).find(({ metadata }) => metadata.id === id);
  if (!resource) throw failure("NOT_FOUND", `resource ${type}(${namespace}/${id}@undefined) doesn't exist`);
  return resource;
}

export const RESOURCE_METHODS = {
  Get: (request: TalosRequest, cluster: TalosCluster) => ({ resource: find(request, cluster) }),

  List(request: TalosRequest, cluster: TalosCluster) {
    for (const resource of resourcesOf(request, cluster)) request.send({ resource });
    return undefined;
  },

  /** Clients take an empty first message as the sign that the watch has begun. */
  Watch(request: TalosRequest, cluster: TalosCluster) {
    const { node, send } = request;
    let last = find(request, cluster);
    send({});
    send({ event: [{ resource: last, eventType: "CREATED" }] });
    return node.follow("change", request.closed, () => {
      const resource = find(request, cluster);
      if (resource.metadata.version !== last.metadata.version) send({ event: [{ resource, eventType: "UPDATED" }] });
      last = resource;
    });
  },
};
