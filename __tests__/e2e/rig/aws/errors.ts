import type { AwsRequest, AwsResponse } from "./proxy";

export const escapeXml = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** An error in the protocol of the request's service. */
export function errorResponse(request: AwsRequest, status: number, code: string, message: string): AwsResponse {
  const error = `<Error><Code>${code}</Code><Message>${escapeXml(message)}</Message></Error>`;
  const xml = `<Response>${request.service === "ec2" ? `<Errors>${error}</Errors>` : error}</Response>`;
  return { status, headers: {}, body: request.params.Action ? xml : JSON.stringify({ __type: code, message }) };
}
