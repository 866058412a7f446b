import { CloudfrontDistribution } from "@cdktf/provider-aws/lib/cloudfront-distribution";
import { CloudfrontOriginAccessControl } from "@cdktf/provider-aws/lib/cloudfront-origin-access-control";
import { IamOpenidConnectProvider } from "@cdktf/provider-aws/lib/iam-openid-connect-provider";
import { S3Bucket } from "@cdktf/provider-aws/lib/s3-bucket";
import { S3BucketServerSideEncryptionConfigurationA } from "@cdktf/provider-aws/lib/s3-bucket-server-side-encryption-configuration";
import { S3Object } from "@cdktf/provider-aws/lib/s3-object";
import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { DISCOVERY_PATH, KEYS_PATH, type KubernetesAccess } from "../../core/kubernetes";
import { shorten } from "../../core/names";
import { problem } from "../../core/problems";
import { hcl } from "../../terraform/expressions";
import { condition, forEach, type Condition, type Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import type { Protected } from "../../terraform/protection";
import { apiRetries, DataHttp } from "../../terraform/providers/http";
import { secureBucket } from "./bucket";
import { identityProblems, serviceTags } from "./identity";
import type { Statement } from "./policies/document";
import { cloudFrontRegionRule, regionRule } from "./rules/regions";
import type { ClusterIdentity } from "./rules/tags";
import { STS_AUDIENCE, type WorkloadIdentity } from "./service-account-role";

export interface ServiceAccountIssuerProps extends ClusterIdentity, Protected {
  readonly region: string;
}

export interface PublishKeysProps extends Dependent {
  readonly access: KubernetesAccess;
  /** A token for whether this run must avoid the Kubernetes API. @default false */
  readonly skipKubernetesApi?: string;
}

/** The id of CloudFront's managed policy `CachingDisabled`, with which a new key is served at once. */
const NO_CACHING = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad";

const LONGEST_BUCKET_PREFIX = 37;

/**
 * An OpenID Connect issuer for a cluster's service account tokens, which IAM trusts. CloudFront serves the two public
 * documents from a private bucket. Give `url` to the API server, and call `publishKeys` once the server runs.
 */
export class ServiceAccountIssuer extends Construct implements WorkloadIdentity {
  readonly bucket: S3Bucket;
  readonly distribution: CloudfrontDistribution;
  readonly provider: IamOpenidConnectProvider;
  readonly url: string;
  readonly home: Construct = this;
  private readonly policy: ITerraformDependable;
  private readonly kmsKeyArn?: string;

  constructor(scope: Construct, id: string, props: ServiceAccountIssuerProps) {
    super(scope, id);
    const { clusterName, region } = props;
    checkProps(
      this,
      props,
      [...identityProblems(props), ...problem(["region"], regionRule(region) ?? cloudFrontRegionRule(region))],
      ["clusterName"],
    );
    const tags = serviceTags(props);
    const lifecycle = { preventDestroy: props.protection?.enabled ?? true };
    this.bucket = new S3Bucket(this, "Resource", {
      bucketPrefix: `${shorten(`${clusterName.toLowerCase()}-issuer`, LONGEST_BUCKET_PREFIX - 1)}-`,
      // The bucket holds only what this construct writes, and earlier versions of that.
      forceDestroy: true,
      tags,
      lifecycle,
    });
    this.kmsKeyArn = props.kmsKeyArn;
    const access = new CloudfrontOriginAccessControl(this, "access", {
      name: `${clusterName}-issuer`,
      originAccessControlOriginType: "s3",
      signingBehavior: "always",
      signingProtocol: "sigv4",
    });
    this.distribution = new CloudfrontDistribution(this, "distribution", {
      comment: `The issuer of the service account tokens of ${clusterName}`,
      enabled: true,
      origin: [
        { originId: "bucket", domainName: this.bucket.bucketRegionalDomainName, originAccessControlId: access.id },
      ],
      defaultCacheBehavior: {
        targetOriginId: "bucket",
        allowedMethods: ["GET", "HEAD"],
        cachedMethods: ["GET", "HEAD"],
        cachePolicyId: NO_CACHING,
        viewerProtocolPolicy: "https-only",
      },
      restrictions: { geoRestriction: { restrictionType: "none" } },
      viewerCertificate: { cloudfrontDefaultCertificate: true },
      tags,
      lifecycle,
    });
    this.url = `https://${this.distribution.domainName}`;
    this.policy = secureBucket(this, region, this.bucket.bucket, [
      {
        Sid: "ServeDocuments",
        Principal: { Service: "cloudfront.amazonaws.com" },
        Action: ["s3:GetObject"],
        Resource: [DISCOVERY_PATH, KEYS_PATH].map((path) => this.bucket.arn + path),
        Condition: { StringEquals: { "aws:SourceArn": this.distribution.arn } },
      },
    ]);
    if (props.kmsKeyArn) {
      new S3BucketServerSideEncryptionConfigurationA(this, "encryption", {
        bucket: this.bucket.bucket,
        rule: [{ applyServerSideEncryptionByDefault: { sseAlgorithm: "aws:kms", kmsMasterKeyId: props.kmsKeyArn } }],
        dependsOn: [this.policy],
      });
    }
    // The API server's own document is not copied, because it names the server's private address.
    const discovery = {
      issuer: this.url,
      jwks_uri: this.url + KEYS_PATH,
      authorization_endpoint: "urn:kubernetes:programmatic_authorization",
      response_types_supported: ["id_token"],
      subject_types_supported: ["public"],
      id_token_signing_alg_values_supported: ["RS256", "ES256"],
      claims_supported: ["sub", "iss"],
    };
    this.provider = new IamOpenidConnectProvider(this, "provider", {
      url: this.url,
      clientIdList: [STS_AUDIENCE],
      tags,
      dependsOn: [this.publish("discovery", DISCOVERY_PATH, JSON.stringify(discovery))],
    });
  }

  trust(namespace: string, serviceAccount: string): Statement {
    const host = this.distribution.domainName;
    const claims = {
      [`${host}:aud`]: STS_AUDIENCE,
      [`${host}:sub`]: `system:serviceaccount:${namespace}:${serviceAccount}`,
    };
    return {
      Action: ["sts:AssumeRoleWithWebIdentity"],
      Principal: { Federated: this.provider.arn },
      Condition: { StringEquals: claims },
    };
  }

  /** Copies the API server's public keys to the issuer. No role can be assumed before the result exists. */
  publishKeys({ access, skipKubernetesApi, dependsOn = [] }: PublishKeysProps): ITerraformDependable {
    const request = {
      url: access.host + KEYS_PATH,
      ca_cert_pem: access.caCertificate,
      client_cert_pem: access.clientCertificate,
      client_key_pem: access.clientKey,
      ...apiRetries(hcl`2`),
    };
    const answers = forEach(
      new DataHttp(this, "live_keys", request, { dependsOn }),
      hcl`toset(${skipKubernetesApi ?? false} ? [] : ["keys"])`,
    );
    const keys = hcl`try(${answers}["keys"].response_body, "")`;
    const isKeySet = condition(
      hcl`can(jsondecode(${keys}).keys[0].kid)`,
      "The API server's public keys were not read, so the published ones stay. Deploy without skip_kubernetes_api once it answers.",
    );
    return this.publish("keys", KEYS_PATH, keys, [isKeySet]);
  }

  private publish(id: string, path: string, content: string, precondition?: Condition[]): S3Object {
    return new S3Object(this, id, {
      bucket: this.bucket.bucket,
      key: path.slice(1),
      content,
      contentType: "application/json",
      kmsKeyId: this.kmsKeyArn,
      dependsOn: [this.policy],
      lifecycle: precondition && { precondition },
    });
  }
}
