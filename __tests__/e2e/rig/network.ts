/** Addresses and names inside the rig's namespace. Each address goes on the loopback interface. */
import { appendFileSync } from "node:fs";
import { isIPv4 } from "node:net";
import { assertIsolated, hostsFile } from "./isolation";
import { must, run } from "./process";

/** Makes an address local, so that an emulator can listen on it. */
export async function addAddress(address: string) {
  await must(run("ip", ["address", "replace", `${address}/32`, "dev", "lo"]));
}

const names = new Map<string, string>();

/** Gives the address at which an emulator must listen to be reached as `host`, which is a name or an IPv4 address. */
export async function claimHost(host: string) {
  assertIsolated();
  if (isIPv4(host)) return addAddress(host).then(() => host);
  if (!names.has(host)) {
    names.set(host, `127.1.0.${names.size + 1}`);
    appendFileSync(hostsFile(), `${names.get(host)} ${host}\n`);
  }
  return names.get(host)!;
}
