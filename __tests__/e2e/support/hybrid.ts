import { must, type Rig } from "../rig";

export const getObject = async (rig: Rig, ...what: string[]) =>
  JSON.parse((await must(rig.kubectl(["get", ...what, "--namespace=kube-system", "--output=json"]))).stdout);

/** The key that a controller, such as `cloud-controller`, finds in its Secret. */
export async function keyInCluster(rig: Rig, controller: string) {
  const { data } = await getObject(rig, "secret", `${controller}-aws-key`);
  return { id: atob(data.AWS_ACCESS_KEY_ID), secret: atob(data.AWS_SECRET_ACCESS_KEY) };
}

export async function releases(rig: Rig) {
  return (await must(rig.helm(["list", "--all-namespaces", "--short"]))).stdout.trim().split("\n");
}

/** Fails if `text` holds the secret, as it is or anywhere inside base64. */
export function expectNoTrace(text: string, secret: string) {
  const encoded = [0, 1, 2].map((shift) => btoa(secret.slice(shift)).slice(0, 24));
  for (const form of [secret, ...encoded]) expect(text).not.toContain(form);
}
