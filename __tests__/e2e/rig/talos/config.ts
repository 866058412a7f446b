import { isDeepStrictEqual } from "node:util";
import { parseAllDocuments } from "yaml";
import type { KeyPair } from "../kubernetes/pki";
import type { Values } from "../stand-in/values";

export const configDocuments = (config: string): Values[] => parseAllDocuments(config).map((doc) => doc.toJS());

/** From base64 of PEM. Talos labels an Ed25519 key in a way of its own, which OpenSSL does not read. */
export const decodePem = (base64 = "") => atob(base64).replaceAll("ED25519 PRIVATE KEY", "PRIVATE KEY");

export const keyPairOf = ({ crt, key }: Values): KeyPair => ({ cert: decodePem(crt), key: decodePem(key) });

export const imageTag = (image: string) => /:(v\d[^:@]*)(@.*)?$/.exec(image)?.[1];

export const schematicIn = (image: string) => /\/([0-9a-f]{64}):/.exec(image)?.[1];

/** What Talos 1.12 and 1.13 change on a running node, besides `debug`, `cluster` and every other document. */
const LIVE_MACHINE = `ca acceptedCAs time certSANs install network sysfs sysctls logging controlPlane kubelet kernel
  registries pods seccompProfiles nodeAnnotations nodeLabels nodeTaints`.split(/\s+/);
const LIVE_FEATURES = ["kubernetesTalosAPIAccess", "kubePrism", "hostDNS", "imageCache", "nodeAddressSortAlgorithm"];

const without = (object: Values | undefined, keys: string[]) =>
  Object.fromEntries(Object.entries(object ?? {}).filter(([key]) => !keys.includes(key)));

export class MachineConfig {
  readonly machine: Values;
  readonly cluster: Values;

  private constructor(
    readonly text: string,
    private readonly main: Values,
    private readonly documents: Values[],
  ) {
    this.machine = main.machine;
    this.cluster = main.cluster ?? {};
  }

  /** Gives nothing for text without a v1alpha1 document, which cannot take a node out of maintenance mode. */
  static parse(text = "") {
    const documents = configDocuments(text);
    const main = documents.find((document) => document?.version === "v1alpha1" && document.machine);
    return main && new MachineConfig(text, main, documents);
  }

  get isControlPlane() {
    return this.machine.type !== "worker";
  }

  get hostname(): string | undefined {
    return this.ofKind("HostnameConfig")[0]?.hostname;
  }

  get vip(): string | undefined {
    return this.ofKind("Layer2VIPConfig")[0]?.name;
  }

  /** The static address of the link that has a route. */
  get address(): string | undefined {
    const links = this.ofKind("LinkConfig", "BondConfig", "VLANConfig");
    return links.find(({ addresses, routes }) => addresses && routes)?.addresses[0].address.split("/")[0];
  }

  needsRebootFor(next: MachineConfig) {
    return !isDeepStrictEqual(this.fixedAtBoot, next.fixedAtBoot);
  }

  private ofKind(...kinds: string[]) {
    return this.documents.filter((document) => kinds.includes(document?.kind));
  }

  private get fixedAtBoot() {
    return [
      without(this.main, ["debug", "cluster", "machine"]),
      without(this.machine, [...LIVE_MACHINE, "features"]),
      without(this.machine.features, LIVE_FEATURES),
    ];
  }
}
