import { createServer, request, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";

export interface AwsRequest {
  /** As signed, such as "ec2". */
  service: string;
  /** Such as "RunInstances". Empty for REST APIs, where `method` and `path` tell. */
  action: string;
  /** The form fields of a query API, or the members of a JSON body. */
  params: Record<string, any>;
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface AwsResponse {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer | string;
}

/** Fills a gap of moto's. It may answer by itself, or change what goes to `next` or what comes back. */
export type Shim = (request: AwsRequest, next: (request: AwsRequest) => Promise<AwsResponse>) => Promise<AwsResponse>;

async function parse(incoming: IncomingMessage): Promise<AwsRequest> {
  const { method = "GET", url: path = "/", headers } = incoming;
  const body = await buffer(incoming);
  const type = headers["content-type"] ?? "";
  const service = /Credential=(?:[^/]+\/){3}([^/]+)/.exec(headers.authorization ?? "")?.[1] ?? "";
  let params: AwsRequest["params"] = {};
  if (type.includes("x-www-form-urlencoded")) params = Object.fromEntries(new URLSearchParams(body.toString()));
  else if (type.includes("json") && service !== "s3" && body.length > 0) params = JSON.parse(body.toString());
  const action = headers["x-amz-target"]?.toString().split(".").at(-1) ?? params.Action ?? "";
  return { service, action, params, method, path, headers, body };
}

async function send(port: number, { method, path, body, ...rest }: AwsRequest): Promise<AwsResponse> {
  const headers = { ...rest.headers, "content-length": body.length };
  delete headers["transfer-encoding"];
  const reply = await new Promise<IncomingMessage>((resolve, reject) =>
    request({ host: "127.0.0.1", port, method, path, headers, agent: false }, resolve).on("error", reject).end(body),
  );
  return { status: reply.statusCode!, headers: reply.headers, body: await buffer(reply) };
}

/** A server that adds each request to `log` and passes it through `shims` to moto. */
export function createProxy(motoPort: number, shims: () => Shim[], log: AwsRequest[]) {
  const pass = (index: number, call: AwsRequest): Promise<AwsResponse> =>
    shims()[index]?.(call, (changed) => pass(index + 1, changed)) ?? send(motoPort, call);

  return createServer({ keepAliveTimeout: 0 }, async (incoming, outgoing) => {
    try {
      const call = await parse(incoming);
      log.push(call);
      const { status, headers, body } = await pass(0, call);
      if (call.method !== "HEAD") headers["content-length"] = String(Buffer.byteLength(body));
      delete headers["transfer-encoding"];
      outgoing.writeHead(status, headers).end(body);
    } catch (error) {
      // Not a 5xx, which the AWS provider would retry for most of an hour.
      outgoing.writeHead(400).end(`The rig's proxy failed: ${error}`);
    }
  });
}

/** Finds a REST call among routes by method and path, with `*` for a name. Gives its entry, then those names. */
export function matchRoute<T>(routes: Record<string, T>, { method, path }: AwsRequest): [T, ...string[]] | undefined {
  for (const [route, entry] of Object.entries(routes)) {
    const names = new RegExp(`^${route.replaceAll("*", "([^/]+)")}$`).exec(`${method} ${path.split("?")[0]}`)?.slice(1);
    if (names) return [entry, ...names.map(decodeURIComponent)];
  }
  return undefined;
}
