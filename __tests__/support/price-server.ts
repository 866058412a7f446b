/**
 * Emulates the Price List API's GetProducts and EC2's DescribeSpotPriceHistory on loopback, after AWS's API references.
 * No amount here is one of AWS's prices. They are round numbers, so that a reader can follow the sums.
 */
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

interface Entry {
  service: string;
  family?: string;
  attributes: Record<string, string>;
  /** An entry without an amount has no on-demand terms. */
  amount?: number;
}

/** The prefix of each region's usage types, and what its amounts are multiplied by. */
const REGIONS = { "us-east-1": ["", 3], "eu-west-1": ["EU-", 1], "af-south-1": ["AFS1-", 2] } as const;

const LINUX = {
  operatingSystem: "Linux",
  tenancy: "Shared",
  preInstalledSw: "NA",
  capacitystatus: "Used",
  marketoption: "OnDemand",
};

/** vCPUs, memory and the amount for an hour. */
const INSTANCES: Record<string, [number, string, number?]> = {
  "t3.large": [2, "8 GiB", 1],
  "t3a.large": [2, "8 GiB", 1],
  "t3.xlarge": [4, "16 GiB", 2],
  "t3.small": [2, "2 GiB", 0.5],
  "m6i.large": [2, "8 GiB", 3],
  "m6i.xlarge": [4, "16 GiB", 6],
  "m6a.xlarge": [4, "16 GiB", 5],
  "m5.xlarge": [4, "16 GiB", 7],
  "x1.32xlarge": [128, "1,952 GiB", 90],
  "c7i.large": [2, "4 GiB"],
  "c7a.large": [2, "4 GiB", 0],
};

/** Each type's spot amount in the region's first two zones. */
const SPOT: Record<string, number[]> = { "m6i.xlarge": [2, 3], "m6a.xlarge": [1, 1], "m5.xlarge": [4, 2] };

function catalogue(region: keyof typeof REGIONS): Entry[] {
  const [prefix, factor] = REGIONS[region];
  const entry = (service: string, family: string | undefined, usage: string, amount?: number, more = {}): Entry => ({
    service,
    family,
    attributes: { regionCode: region, locationType: "AWS Region", usagetype: prefix + usage, ...more },
    amount: amount && amount * factor,
  });
  const instance = (instanceType: string, vcpu: number, memory: string, amount?: number, more = {}) =>
    entry("AmazonEC2", "Compute Instance", `BoxUsage:${instanceType}`, amount, {
      ...{ ...LINUX, instanceType, vcpu: String(vcpu), memory },
      ...more,
    });
  const others = [{ operatingSystem: "Windows" }, { tenancy: "Dedicated" }, { preInstalledSw: "SQL Std" }];
  return [
    ...Object.entries(INSTANCES).flatMap(([type, [vcpu, memory, amount]]) => [
      instance(type, vcpu, memory, amount),
      ...others.map((other) => instance(type, vcpu, memory, 999, other)),
    ]),
    { ...instance("m5.metal", 96, "384 GiB", 80, { tenancy: "Dedicated" }), family: "Compute Instance (bare metal)" },
    entry("AmazonEC2", "Storage", "EBS:VolumeUsage.gp2", 999, { volumeApiName: "gp2" }),
    entry("AmazonEC2", "Storage", "EBS:VolumeUsage.gp3", 0.5, { volumeApiName: "gp3" }),
    entry("AmazonEC2", "NAT Gateway", "NatGateway-Bytes", 999),
    entry("AmazonEC2", "NAT Gateway", "RegionalNatGateway-Hours", 999),
    entry("AmazonEC2", "NAT Gateway", "NatGateway-Hours", 0.4),
    entry("AWSELB", "Load Balancer-Network", "LCUUsage", 999),
    entry("AWSELB", "Load Balancer-Network", "TS-LoadBalancerUsage", 999),
    entry("AWSELB", "Load Balancer-Network", "LoadBalancerUsage", 999, { locationType: "AWS Outposts" }),
    entry("AWSELB", "Load Balancer-Network", "LoadBalancerUsage", 0.3),
    entry("AmazonEKS", "Compute", "AmazonEKS-Hours:extendedSupport", 999),
    entry("AmazonEKS", "Compute", "AmazonEKS-Hours:perCluster", 4),
    entry("AmazonVPC", undefined, "PublicIPv4:IdleAddress", 999),
    entry("AmazonVPC", undefined, "PublicIPv4:InUseAddress", 0.1),
    entry("AmazonVPC", "VpcEndpoint", "VpcEndpoint-Bytes", 999),
    entry("AmazonVPC", "VpcEndpoint", "VpcEndpoint-Hours", 0.2),
    entry("awskms", "Encryption Key", "KMS-Keys", 10),
  ];
}

function productOf({ service, family, attributes, amount }: Entry) {
  const dimension = { beginRange: "0", endRange: "Inf", pricePerUnit: { USD: amount?.toFixed(10) } };
  const reserved = { "SKU.R": { priceDimensions: { "SKU.R.1": { pricePerUnit: { USD: "999.0000000000" } } } } };
  const onDemand = amount !== undefined && { OnDemand: { "SKU.T": { priceDimensions: { "SKU.T.1": dimension } } } };
  const product = { productFamily: family, attributes, sku: "SKU" };
  return JSON.stringify({ product, serviceCode: service, terms: { Reserved: reserved, ...onDemand } });
}

/** A page may have fewer items than were asked for, or none, and still be followed by another. */
function page<T>(all: T[], token = "start"): [T[], string?] {
  if (token === "start") return [[], "0"];
  const end = Number(token) + 4;
  return [all.slice(Number(token), end), end < all.length ? String(end) : undefined];
}

type Answer = [status: number, body: string];

const refusal = (type: string, message: string): Answer => [400, JSON.stringify({ __type: type, message })];

export class PriceServer {
  /** Each request, as "service region". */
  readonly requests: string[] = [];
  /** The numbers of the requests that are throttled. */
  throttled = new Set<number>();
  /** Entries whose usage type matches are not listed. */
  omitted?: RegExp;
  denies = false;
  private readonly server = createServer(async (request, response) => {
    const [status, body] = this.answer(request, await text(request));
    response.writeHead(status).end(body);
  });

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  stop() {
    this.server.close().closeAllConnections();
  }

  /** Leads the AWS SDK here, and to no file or metadata service. */
  get env() {
    return {
      AWS_ENDPOINT_URL: `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`,
      AWS_ACCESS_KEY_ID: "test",
      AWS_SECRET_ACCESS_KEY: "test",
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
      AWS_CONFIG_FILE: "/dev/null",
      AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
      AWS_PROFILE: undefined,
      AWS_ENDPOINT_URL_EC2: undefined,
      AWS_ENDPOINT_URL_PRICING: undefined,
    };
  }

  private answer({ headers }: IncomingMessage, body: string): Answer {
    const [, region, service] = /Credential=(?:[^/]+\/){2}([^/]+)\/([^/]+)/.exec(headers.authorization!)!;
    const isThrottled = this.throttled.has(this.requests.push(`${service} ${region}`));
    if (service === "ec2") return this.spotHistory(region!, new URLSearchParams(body), isThrottled);
    if (isThrottled) return refusal("ThrottlingException", "Rate exceeded");
    if (this.denies) return refusal("AccessDeniedException", "User is not authorized to perform: pricing:GetProducts");
    if (!["us-east-1", "eu-central-1", "ap-south-1"].includes(region!))
      return refusal("UnknownEndpoint", `The API is not served from ${region}`);
    return this.products(JSON.parse(body));
  }

  private products({ ServiceCode, Filters, MaxResults = 100, NextToken }: any): Answer {
    if (MaxResults > 100) return refusal("ValidationException", "maxResults must be less than or equal to 100");
    const matches = ({ service, family, attributes }: Entry) =>
      service === ServiceCode &&
      !this.omitted?.test(attributes.usagetype!) &&
      Filters.every(({ Field, Value }: any) => ({ productFamily: family, ...attributes })[Field as string] === Value);
    const all = (Object.keys(REGIONS) as (keyof typeof REGIONS)[]).flatMap(catalogue);
    const [items, next] = page(all.filter(matches), NextToken);
    return [200, JSON.stringify({ FormatVersion: "aws_v1", PriceList: items.map(productOf), NextToken: next })];
  }

  /** The history is newest first, and may also have the price that a zone had before. */
  private spotHistory(region: string, params: URLSearchParams, isThrottled: boolean): Answer {
    const error = "<Code>RequestLimitExceeded</Code><Message>Request limit exceeded.</Message>";
    if (isThrottled) return [503, `<Response><Errors><Error>${error}</Error></Errors></Response>`];
    const [, factor] = REGIONS[region as keyof typeof REGIONS];
    const item = (instanceType: string, zone: number, spotPrice: number, day: number) => {
      const [availabilityZone, timestamp] = [region + "ab"[zone], `2026-01-0${day}T00:00:00Z`];
      const fields = Object.entries({ instanceType, spotPrice, availabilityZone, timestamp });
      return `<item>${fields.map(([name, value]) => `<${name}>${value}</${name}>`).join("")}</item>`;
    };
    const all = Object.entries(SPOT)
      .filter(([type]) => !this.omitted?.test(`SpotUsage:${type}`))
      .flatMap(([type, zones]) =>
        zones.flatMap((amount, zone) => [item(type, zone, amount * factor, 2), item(type, zone, 999, 1)]),
      );
    const [items, next = ""] = page(all, params.get("NextToken") ?? undefined);
    const result = `<spotPriceHistorySet>${items.join("")}</spotPriceHistorySet><nextToken>${next}</nextToken>`;
    return [200, `<DescribeSpotPriceHistoryResponse>${result}</DescribeSpotPriceHistoryResponse>`];
  }
}
