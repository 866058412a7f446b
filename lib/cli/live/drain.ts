import { sortedUnique } from "../../core/collections";
import { InputError } from "../../core/problems";
import { READ_SECONDS, report } from "./calls";
import type { KubeNode, Kubernetes } from "./kubernetes";

/** The annotation of a Node that a command is working on. Its value says whether the Node was cordoned before. */
const MAINTENANCE = "cdktf-clusters/maintenance";
const WAS_CORDONED = "was-cordoned";

export function isInMaintenance(node: KubeNode | undefined): boolean {
  return node?.annotations[MAINTENANCE] !== undefined;
}

const markOf = (node: KubeNode): string =>
  node.annotations[MAINTENANCE] ?? (node.cordoned ? WAS_CORDONED : "was-schedulable");

/** Ends the maintenance of a Node. One that somebody else had cordoned stays cordoned. */
export function uncordon(kubernetes: Kubernetes, node: KubeNode): Promise<void> {
  return kubernetes.patchNode(
    node.name,
    { [MAINTENANCE]: null },
    markOf(node) === WAS_CORDONED ? {} : { unschedulable: null },
  );
}

/** Returns the causes of a failed drain in `kubectl`'s output, with what to do about each. */
function drainFaults(stderr: string): string[] {
  const podsIn = (pattern: RegExp): string[] =>
    sortedUnique([...stderr.matchAll(pattern)].map(({ groups }) => `${groups?.namespace}/${groups?.pod}`));
  const late = podsIn(/(?:evicting pods\/"(?<pod>[^"]+)" -n "(?<namespace>[^"]+)"): global timeout/g);
  const refused = podsIn(/evicting pods\/"(?<pod>[^"]+)" -n "(?<namespace>[^"]+)".*disruption budget/g);
  const held = refused.filter((pod) => late.includes(pod));
  if (held.length > 0)
    return [`a disruption budget keeps ${held.join(", ")} from leaving; add replicas or relax the budget`];
  const bare = /declare no controller \(use --force to override\): ([^\s,\]]+(?:, [^\s,\]]+\/[^\s,\]]+)*)/.exec(
    stderr,
  )?.[1];
  if (bare) return [`no controller would start ${bare} again; delete such pods yourself`];
  return [stderr.trim().split("\n").at(-1) ?? ""];
}

/** Cordons a Node and evicts its pods, within their disruption budgets. If that fails, the Node is uncordoned. */
export async function drain(kubernetes: Kubernetes, node: KubeNode, seconds: number): Promise<void> {
  report(`draining ${node.name}`);
  await kubernetes.patchNode(node.name, { [MAINTENANCE]: markOf(node) }, { unschedulable: true });
  const args = ["drain", node.name, "--ignore-daemonsets", "--delete-emptydir-data", `--timeout=${seconds}s`];
  const { ok, stderr } = await kubernetes.run(args, { seconds: seconds + 2 * READ_SECONDS });
  if (ok) return;
  await uncordon(kubernetes, node);
  throw new InputError(drainFaults(stderr).map((fault) => `${node.name} cannot be drained: ${fault}`));
}
