import { Server, ServerCredentials, type handleUnaryCall, type ServiceDefinition } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { join } from "node:path";
import { promisify } from "node:util";
import { assertIsolated } from "../isolation";
import { freePort } from "../process";
import { plan, type Behaviour } from "./behaviour";
import { conform, schemasMessage } from "./schema";
import { mapValues, pack, unpack, type Values } from "./values";

const ERROR = 1;

function methods(behaviour: Behaviour): Record<string, (request: Values) => Promise<Values>> {
  const { schema, resources, dataSources } = behaviour;
  const blockOf = (type: string) => schema.resource_schemas[type]!.block;
  const stateOf = (type: string, values: Values | null) => pack(conform(blockOf(type), values));
  const emulated = <T>(table: Record<string, T>, type: string) => {
    if (!table[type]) throw new Error(`The rig's stand-in does not play ${type}.`);
    return table[type];
  };
  for (const [type, { computed = [], defaults = {} }] of Object.entries(resources)) {
    for (const name of [...computed, ...Object.keys(defaults)]) blockOf(type).attributes![name]!.computed = true;
  }

  return {
    GetProviderSchema: async () => schemasMessage(schema),
    ValidateProviderConfig: async () => ({}),
    async ConfigureProvider({ config }) {
      behaviour.configure?.(unpack(config)!);
      return {};
    },
    StopProvider: async () => ({}),
    async ValidateResourceConfig({ type, value }) {
      await emulated(resources, type).validate?.(unpack(value)!);
      return {};
    },
    async ValidateDataResourceConfig({ type, value }) {
      await emulated(dataSources, type).validate?.(unpack(value)!);
      return {};
    },
    UpgradeResourceState: async ({ type, raw }) => ({ state: stateOf(type, JSON.parse(raw.json.toString())) }),
    async ReadResource({ type, value }) {
      const resource = emulated(resources, type);
      return { state: resource.read ? stateOf(type, await resource.read(unpack(value)!)) : value };
    },
    async ReadDataSource({ type, value }) {
      const config = unpack(value)!;
      const values = { ...config, ...(await emulated(dataSources, type).read(config)) };
      return { state: pack(conform(schema.data_source_schemas![type]!.block, values)) };
    },
    async PlanResourceChange({ type, ...request }) {
      const resource = emulated(resources, type);
      const [prior, proposed] = [unpack(request.prior), unpack(request.next)];
      if (!proposed) return { state: request.next };
      const planned = await plan(resource, blockOf(type), unpack(request.config)!, prior, proposed);
      const replace = (prior && resource.replacedBy?.(prior, planned)) ?? [];
      return { state: stateOf(type, planned), replace: replace.map((attribute) => ({ steps: [{ attribute }] })) };
    },
    async ApplyResourceChange({ type, ...request }) {
      const resource = emulated(resources, type);
      const [prior, planned] = [unpack(request.prior), unpack(request.next)];
      if (!planned) {
        await resource.delete?.(prior!);
        return { state: request.next };
      }
      const computed = await (prior ? resource.update?.(planned, prior) : resource.create(planned));
      return { state: stateOf(type, { ...planned, ...computed }) };
    },
    async ImportResourceState({ type, id }) {
      const resource = emulated(resources, type);
      if (!resource.import) throw new Error(`${type} cannot be imported.`);
      return { resources: [{ type, value: stateOf(type, await resource.import(id)) }] };
    },
  };
}

export interface StandIn {
  /** Its entry in TF_REATTACH_PROVIDERS. */
  attachment: Values;
  stop(): void;
}

/** Serves a provider from this process, to Terraform and OpenTofu alike. */
export async function serve(behaviour: Behaviour): Promise<StandIn> {
  assertIsolated();
  const service = loadSync(join(__dirname, "plugin.proto"))["tfplugin6.Provider"] as ServiceDefinition;
  const handlers = mapValues(methods(behaviour), (method): handleUnaryCall<Values, Values> => {
    return ({ request }, reply) =>
      method(request)
        // A failed change leaves the resource as it was.
        .catch((error) => ({ state: request.prior, diagnostics: [{ severity: ERROR, summary: error.message }] }))
        .then((response) => reply(null, response));
  });
  const server = new Server();
  server.addService(service, handlers);
  const address = `127.0.0.1:${freePort()}`;
  await promisify(server.bindAsync.bind(server))(address, ServerCredentials.createInsecure());
  return {
    attachment: {
      Protocol: "grpc",
      ProtocolVersion: 6,
      Pid: process.pid,
      // Tells Terraform not to end this process when it is done.
      Test: true,
      Addr: { Network: "tcp", String: address },
    },
    stop: () => server.forceShutdown(),
  };
}
