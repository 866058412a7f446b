/** Proxmox's property strings, as in `local-lvm:vm-601-disk-0,discard=on,size=50G`. */
export type Properties = Record<string, string>;

/** A value with no key, such as a drive's volume, is given under `defaultKey`. */
export function parseProperties(text = "", defaultKey = "file"): Properties {
  const parts = text.split(",").filter(Boolean);
  return Object.fromEntries(parts.map((part) => /^([^=]+)=(.*)$/.exec(part)?.slice(1) ?? [defaultKey, part]));
}

const sortedPairs = (properties: Properties) =>
  Object.keys(properties)
    .sort()
    .map((key) => `${key}=${properties[key]}`);

export const printDrive = ({ file, ...options }: Properties) => [file, ...sortedPairs(options)].join(",");

/** The model and the MAC address become one pair, which comes first. */
export function printNet(text: string, randomMac: () => string) {
  const { model = "virtio", macaddr, [model]: mac = macaddr, ...options } = parseProperties(text, "model");
  return [`${model}=${mac ?? randomMac()}`, ...sortedPairs(options)].join(",");
}

const UNITS = ["", "K", "M", "G", "T"];

export function parseSize(text: string) {
  const [, number, unit = ""] = /^([\d.]+)([KMGT])?$/.exec(text) ?? [];
  return Number(number) * 1024 ** UNITS.indexOf(unit);
}

/** Uses the largest unit that gives a whole number. */
export function printSize(bytes: number) {
  const power = [4, 3, 2, 1].find((exponent) => bytes % 1024 ** exponent === 0) ?? 0;
  return `${bytes / 1024 ** power}${UNITS[power]}`;
}

export const splitList = (text = "") => text.split(/[,;\s]+/).filter(Boolean);
