import { status, type ServiceDefinition } from "@grpc/grpc-js";
import { loadSync, type MessageTypeDefinition } from "@grpc/proto-loader";
import type { Values } from "../stand-in/values";

export const TALOS_PORT = 50000;

const definitions = loadSync(["storage.proto", "resources.proto"], {
  includeDirs: [__dirname],
  enums: String,
  longs: String,
  defaults: true,
});

/** These calls are for one node, so their answers come without the list of messages around them. */
export const STATE_METHODS = definitions["cosi.resource.State"] as ServiceDefinition;

/** The methods of all services, by name. */
export const METHODS = {
  ...STATE_METHODS,
  ...(definitions["machine.MachineService"] as ServiceDefinition),
  ...(definitions["storage.StorageService"] as ServiceDefinition),
};

export const encodeSpec = (type: string, fields: Values) =>
  (definitions[`cosi.resource.${type}`] as MessageTypeDefinition<Values, Values>).serialize(fields);

export function packEvent(type: "SequenceEvent" | "TaskEvent" | "MachineStatusEvent", fields: Values, actorId = "") {
  const value = (definitions[`machine.${type}`] as MessageTypeDefinition<Values, Values>).serialize(fields);
  return { data: { typeUrl: `talos/runtime/machine.${type}`, value }, actorId };
}

/** A status that a node answers with. Any other error reaches the client as Unknown, as a plain Go error does. */
export const failure = (code: keyof typeof status, message: string) =>
  Object.assign(new Error(message), { code: status[code] });

export const codeOf = (error: Values): status => (typeof error.code === "number" ? error.code : status.UNKNOWN);

/** A status as Go prints it. */
export function describeStatus(code: status, message: string) {
  const name = status[code].toLowerCase().replace(/(?:^|_)(.)/g, (_, letter) => letter.toUpperCase());
  return `rpc error: code = ${name} desc = ${message}`;
}
