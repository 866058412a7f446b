/** The import command in the rig, and what its tests need of AWS beyond moto. */
import { EBS } from "@aws-sdk/client-ebs";
import { sha256 } from "../support/disks";
import type { AwsRequest, Rig, Shim } from "./rig";
import type { AwsResponse } from "./rig/aws/proxy";
import { Program } from "./rig/process";
import { CHECKOUT } from "./rig/tools";

export const BLOCK = 524288;

export const ec2Error = (code: string) => ({
  status: 400,
  headers: {},
  body: `<Response><Errors><Error><Code>${code}</Code><Message>${code} said AWS</Message></Error></Errors></Response>`,
});

export const ebsError = (status: number, type: string, message = `${type} said AWS`) => ({
  status,
  headers: { "x-amzn-errortype": type, "content-type": "application/json" },
  body: JSON.stringify({ message }),
});

export const isPut = ({ service, method }: AwsRequest) => service === "ebs" && method === "PUT";

/** moto takes any block, count and checksum. EBS checks them all. */
export function strictEbs(): Shim {
  const digests = new Map<string, Buffer[]>();
  return async (request, next) => {
    const { headers, body, path } = request;
    const id = /snap-\w+/.exec(path)?.[0];
    if (request.service !== "ebs" || !id || request.method === "GET") return next(request);
    const blocks = digests.get(id) ?? digests.set(id, []).get(id)!;
    const written = blocks.filter(Boolean);
    const isValid = isPut(request)
      ? body.length === BLOCK &&
        headers["x-amz-data-length"] === `${BLOCK}` &&
        headers["x-amz-checksum"] === sha256(body)
      : headers["x-amz-changedblockscount"] === `${written.length}` &&
        headers["x-amz-checksum-aggregation-method"] === "LINEAR" &&
        headers["x-amz-checksum"] === sha256(Buffer.concat(written));
    if (!isValid || headers["x-amz-checksum-algorithm"] !== "SHA256") return ebsError(400, "ValidationException");
    if (isPut(request)) blocks[Number(path.split("/").at(-1))] = Buffer.from(sha256(body), "base64");
    return next(request);
  };
}

/** The real command. It is always given a Factory, so that the default one is never asked. */
export function startImport(rig: Rig, factoryUrl: string, args: string[]) {
  const command = ["loader/clusters.js", "image", "import", "--factory", factoryUrl, ...args];
  return new Program(process.execPath, command, { cwd: CHECKOUT, env: rig.aws.env });
}

export async function readSnapshot(rig: Rig, SnapshotId: string) {
  const ebs = new EBS(rig.aws.config);
  const read = [];
  for (const block of (await ebs.listSnapshotBlocks({ SnapshotId })).Blocks!) {
    const { BlockData } = await ebs.getSnapshotBlock({ SnapshotId, BlockIndex: block.BlockIndex, BlockToken: "any" });
    read[Number(block.BlockIndex)] = await BlockData!.transformToByteArray();
  }
  return Buffer.concat(read);
}

export const interference = (rig: () => Rig) => ({
  /** Answers the matching calls. With `afterMoto`, they take effect all the same. */
  answer: (matches: (request: AwsRequest) => boolean, response: AwsResponse, { afterMoto = false } = {}) =>
    rig().aws.shims.unshift(async (request, next) => {
      if (!matches(request)) return next(request);
      if (afterMoto) await next(request);
      return response;
    }),
  /** Changes the text of the answers to one action. */
  rewrite: (action: string, from: string | RegExp, to: () => string) =>
    rig().aws.shims.unshift(async (request, next) => {
      const response = await next(request);
      return request.action === action ? { ...response, body: response.body.toString().replace(from, to) } : response;
    }),
});
