/** The stand-in provider's client for the Talos API. */
import { Client, credentials, Metadata, type ChannelCredentials } from "@grpc/grpc-js";
import { gunzipSync } from "node:zlib";
import type { Values } from "../stand-in/values";
import { decodePem } from "./config";
import { describeStatus, METHODS, TALOS_PORT } from "./protocol";

const OPTIONS = { "grpc.use_local_subchannel_pool": 1, "grpc.service_config_disable_resolution": 1 };

async function send({ endpoint, node }: Values, tls: ChannelCredentials, method: string, request: Values) {
  const client = new Client(/:\d+$/.test(endpoint) ? endpoint : `${endpoint}:${TALOS_PORT}`, tls, OPTIONS);
  const { path, requestSerialize, responseDeserialize } = METHODS[method]!;
  const metadata = new Metadata();
  metadata.set("node", node);
  try {
    // On the wire, a single answer is a stream of one.
    const stream = client.makeServerStreamRequest(path, requestSerialize, responseDeserialize, request, metadata);
    return (await stream.toArray()) as Values[];
  } catch (error) {
    throw new Error(describeStatus((error as Values).code, (error as Values).details));
  } finally {
    client.close();
  }
}

/** Like the real provider, it shows its certificate only to a node that refuses `Disks` without one. */
export async function callNode(resource: Values, method: string, request: Values = {}) {
  const anonymous = credentials.createSsl(null, null, null, { rejectUnauthorized: false });
  const inMaintenance = await send(resource, anonymous, "Disks", {}).then(Boolean, () => false);
  if (inMaintenance) return send(resource, anonymous, method, request);
  const pem = (name: string) => Buffer.from(decodePem(resource.client_configuration[name]));
  const tls = credentials.createSsl(pem("ca_certificate"), pem("client_key"), pem("client_certificate"));
  return send(resource, tls, method, request);
}

const TAR_HEADER_BYTES = 512;

/** The answer to `Kubeconfig` is a gzipped tar of one file, which zeros pad. */
export function readKubeconfig(chunks: Values[]) {
  const tar = gunzipSync(Buffer.concat(chunks.map(({ bytes }) => bytes)));
  return tar.subarray(TAR_HEADER_BYTES, tar.indexOf(0, TAR_HEADER_BYTES)).toString();
}
