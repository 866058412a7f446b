import { STS_AUDIENCE } from "../aws/service-account-role";

const FOLDER = "/var/run/secrets/sts.amazonaws.com";

/** The parts of a pod with which an AWS SDK exchanges the pod's token for a role. They need no webhook. */
export interface WebIdentityParts {
  readonly env: readonly object[];
  readonly volumes: readonly object[];
  readonly volumeMounts: readonly object[];
}

export function webIdentityParts(roleArn: string): WebIdentityParts {
  const serviceAccountToken = { audience: STS_AUDIENCE, expirationSeconds: 3600, path: "token" };
  return {
    env: [
      { name: "AWS_ROLE_ARN", value: roleArn },
      { name: "AWS_WEB_IDENTITY_TOKEN_FILE", value: `${FOLDER}/token` },
    ],
    volumes: [{ name: "aws-token", projected: { sources: [{ serviceAccountToken }] } }],
    volumeMounts: [{ name: "aws-token", mountPath: FOLDER, readOnly: true }],
  };
}
