import { must, type Rig } from "../rig";
import { CREDENTIALS } from "../rig/vcluster/platform";

export const inPlatform = (rig: Rig, ...args: string[]) => must(rig.kubectl(["-n", "vcluster-platform", ...args]));

export const read = async (rig: Rig, ...what: string[]) =>
  JSON.parse((await inPlatform(rig, "get", ...what, "--output", "json")).stdout);

export const instances = async (rig: Rig) => (await read(rig, "virtualclusterinstances", "--all-namespaces")).items;

/** The content of each Secret that the platform would find for a provider. */
export async function secretsOf(rig: Rig, provider: string) {
  const { items } = await read(rig, "secrets", "--selector", `terraform.vcluster.com/provider=${provider}`);
  return items.map(({ data }: any) =>
    Object.fromEntries(Object.entries<string>(data).map(([key, value]) => [key, atob(value)])),
  );
}

export const credentialsLike = (prefix: string) =>
  Object.fromEntries(Object.entries(CREDENTIALS).filter(([key]) => key.startsWith(prefix)));

export const AZURE_SECRET = { ...credentialsLike("ARM_"), ARM_RESOURCE_PROVIDER_REGISTRATIONS: "none" };

/** The rig's secrets as typed, and the base64 in which they reach Helm. */
export const ANY_SECRET = /rig~azure|aws\+secret|google-secret|eyJzdHJpbmdEYXRh/;
