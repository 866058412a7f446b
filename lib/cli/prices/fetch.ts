import { paginateDescribeSpotPriceHistory, type EC2Client, type SpotPrice } from "@aws-sdk/client-ec2";
import { paginateGetProducts, PricingClient } from "@aws-sdk/client-pricing";
import { instanceTypeRule } from "../../modules/aws/rules/instance-types";
import type { PricedItem } from "../../spec/layout";
import { clientConfig, collect, connect, sent, type Target } from "../aws";
import type { InstancePrices, RegionPrices } from "./list";

type Filters = Readonly<Record<string, string>>;

interface Dimension {
  readonly beginRange?: string;
  readonly pricePerUnit?: Readonly<Record<string, string>>;
}

/** An entry of the Price List API. Any part of it may be missing. */
interface Product {
  readonly product?: { readonly attributes?: Readonly<Record<string, string | undefined>> };
  readonly terms?: {
    readonly OnDemand?: Readonly<Record<string, { readonly priceDimensions?: Readonly<Record<string, Dimension>> }>>;
  };
}

/** Each item's service, its filters, and its usage type without the region's prefix. */
const ITEMS: Readonly<Record<PricedItem, readonly [service: string, Filters, usage: string]>> = {
  gp3: ["AmazonEC2", { productFamily: "Storage", volumeApiName: "gp3" }, "EBS:VolumeUsage.gp3"],
  natGateway: ["AmazonEC2", { productFamily: "NAT Gateway" }, "NatGateway-Hours"],
  loadBalancer: ["AWSELB", { productFamily: "Load Balancer-Network" }, "LoadBalancerUsage"],
  eksCluster: ["AmazonEKS", {}, "AmazonEKS-Hours:perCluster"],
  publicIpv4: ["AmazonVPC", {}, "PublicIPv4:InUseAddress"],
  vpcEndpoint: ["AmazonVPC", { productFamily: "VpcEndpoint" }, "VpcEndpoint-Hours"],
  kmsKey: ["awskms", {}, "KMS-Keys"],
};

const LINUX = { operatingSystem: "Linux", preInstalledSw: "NA", capacitystatus: "Used", marketoption: "OnDemand" };
const INSTANCES: readonly Filters[] = [
  { ...LINUX, productFamily: "Compute Instance", tenancy: "Shared" },
  { ...LINUX, productFamily: "Compute Instance (bare metal)", tenancy: "Dedicated" },
];

/** The API is served from a few regions, and each has the prices of all in its partition. */
const API_REGIONS: Readonly<Record<string, string>> = { eu: "eu-central-1", ap: "ap-south-1", cn: "cn-northwest-1" };

/** Reads a number such as "1,952 GiB". Zero is no price: AWS lists it for what cannot be bought that way. */
function positive(text = ""): number | undefined {
  const value = Number.parseFloat(text.replaceAll(",", ""));
  return value > 0 ? value : undefined;
}

const attributesOf = ({ product }: Product): NonNullable<NonNullable<Product["product"]>["attributes"]> =>
  product?.attributes ?? {};

function priceOf(product: Product | undefined, currency: string): number | undefined {
  const dimensions = Object.values(product?.terms?.OnDemand ?? {}).flatMap((term) =>
    Object.values(term.priceDimensions ?? {}),
  );
  return positive(dimensions.find(({ beginRange = "0" }) => beginRange === "0")?.pricePerUnit?.[currency]);
}

/** Returns each type's price in its dearest zone. The history also has a zone's earlier price, if it has just changed. */
function spotPrices(history: readonly SpotPrice[]): Map<string, number> {
  const inOrder = history.toSorted((a, b) => Number(a.Timestamp) - Number(b.Timestamp));
  const latest = new Map(inOrder.map((entry) => [`${entry.InstanceType} ${entry.AvailabilityZone}`, entry]));
  const highest = new Map<string, number>();
  for (const { InstanceType: type, SpotPrice: text } of latest.values()) {
    const price = positive(text);
    if (type && price) highest.set(type, Math.max(price, highest.get(type) ?? 0));
  }
  return highest;
}

class PriceSource {
  private readonly pricing: PricingClient;
  private readonly ec2: EC2Client;
  private readonly currency: string;

  constructor(
    private readonly region: string,
    target: Target,
  ) {
    const apiRegion = API_REGIONS[region.split("-")[0] ?? ""] ?? "us-east-1";
    this.pricing = new PricingClient({ ...clientConfig(target), region: apiRegion, maxAttempts: 10 });
    this.ec2 = connect(target).ec2;
    this.currency = region.startsWith("cn-") ? "CNY" : "USD";
  }

  /** The calls are made one at a time, because the API throttles an account at a few each second. */
  async read(): Promise<RegionPrices> {
    const items: RegionPrices["items"] = {};
    for (const item of Object.keys(ITEMS) as PricedItem[]) items[item] = await this.item(item);
    return {
      date: new Date().toISOString().slice(0, 10),
      currency: this.currency,
      items,
      instances: await this.instances(),
    };
  }

  private async products(ServiceCode: string, filters: Filters): Promise<Product[]> {
    const Filters = Object.entries({ regionCode: this.region, ...filters }).map(([Field, Value]) => ({
      Type: "TERM_MATCH" as const,
      Field,
      Value,
    }));
    const pages = paginateGetProducts({ client: this.pricing, pageSize: 100 }, { ServiceCode, Filters });
    const products = (await collect(pages, (page) => page.PriceList)).map(
      (text) => JSON.parse(String(text)) as Product,
    );
    // An Outpost's products have the code of its region.
    return products.filter((product) => !attributesOf(product).locationType?.includes("Outposts"));
  }

  /** A longer usage type is a variant of the item, such as a trust store's `TS-LoadBalancerUsage`. */
  private async item(item: PricedItem): Promise<number | undefined> {
    const [service, filters, usage] = ITEMS[item];
    const usageOf = (product: Product): string => `-${attributesOf(product).usagetype}`;
    const matching = (await this.products(service, filters)).filter((product) =>
      usageOf(product).endsWith(`-${usage}`),
    );
    return priceOf(matching.sort((a, b) => usageOf(a).length - usageOf(b).length)[0], this.currency);
  }

  private async instances(): Promise<RegionPrices["instances"]> {
    const instances = new Map<string, InstancePrices>();
    for (const filters of INSTANCES) {
      for (const product of await this.products("AmazonEC2", filters)) {
        const { instanceType: type = "", vcpu, memory, gpu } = attributesOf(product);
        const onDemand = priceOf(product, this.currency) ?? instances.get(type)?.onDemand;
        instances.set(type, { vcpus: positive(vcpu), memoryGiB: positive(memory), gpus: positive(gpu), onDemand });
      }
    }
    const current = { ProductDescriptions: ["Linux/UNIX", "Linux/UNIX (Amazon VPC)"], StartTime: new Date() };
    const pages = paginateDescribeSpotPriceHistory({ client: this.ec2, pageSize: 1000 }, current);
    for (const [type, spot] of spotPrices(await collect(pages, (page) => page.SpotPriceHistory)))
      instances.set(type, { ...instances.get(type), spot });
    return Object.fromEntries([...instances].filter(([type]) => !instanceTypeRule(type)));
  }
}

/** Asks AWS for today's prices in the target's region. */
export function fetchPrices(region: string, target: Target): Promise<RegionPrices> {
  return sent(new PriceSource(region, target).read(), target);
}
