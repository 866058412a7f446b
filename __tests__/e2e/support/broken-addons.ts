import type { Rig } from "../rig";

/** Changes how long Helm waits for these releases, so that a test of a failure does not take ten minutes. */
export function shortenWait(rig: Rig, seconds: number, ...releases: string[]) {
  const helm_release = Object.fromEntries(releases.map((release) => [release, { timeout: seconds }]));
  rig.project.writeStackFile("wait_override.tf.json", releases.length > 0 ? { resource: { helm_release } } : {});
}

/** Applies while no node can pull `image`. Gives the releases that failed, and the waiting is short for `release` only. */
export async function applyWithout(rig: Rig, image: RegExp, release: string) {
  rig.kubelets.unpullable = image;
  shortenWait(rig, 15, release);
  const { output } = await (await rig.startApply()).done;
  shortenWait(rig, 0);
  return [...new Set([...output.matchAll(/^Error: [^]*?with helm_release\.(\w+),/gm)].map((match) => match[1]))];
}
