/** Where moto differs from AWS. docs/testing.md lists these too. */
import type { Shim } from "./proxy";

/** moto gives every image a root disk of 15 GiB. Talos's have 20. */
const imageRootDisk: Shim = async (request, next) => {
  const response = await next(request);
  if (request.action !== "DescribeImages") return response;
  return { ...response, body: response.body.toString().replaceAll("<volumeSize>15<", "<volumeSize>20<") };
};

export const SHIMS: Shim[] = [imageRootDisk];
