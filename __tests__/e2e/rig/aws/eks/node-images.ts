import { errorResponse } from "../errors";
import type { Shim } from "../proxy";

/** Amazon Linux 2023 for EKS, which moto lacks. */
export const NODE_IMAGES = [
  { id: "ami-0a12023000000a064", architecture: "x86_64" as const },
  { id: "ami-0a12023000000a164", architecture: "arm64" as const },
];

/** Answers the public SSM parameters that name those images. */
export const nodeImageParameters: Shim = async (request, next) => {
  if (request.service !== "ssm" || request.action !== "GetParameter") return next(request);
  const { Name } = request.params;
  const image = NODE_IMAGES.find(({ architecture }) => Name.includes(`/amazon-linux-2023/${architecture}/standard/`));
  if (!image) return errorResponse(request, 400, "ParameterNotFound", Name);
  return { status: 200, headers: {}, body: JSON.stringify({ Parameter: { Name, Value: image.id } }) };
};
