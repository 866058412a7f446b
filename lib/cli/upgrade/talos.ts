import { InputError } from "../../core/problems";
import { bareVersion } from "../../core/versions";
import { versionInTag } from "../../modules/talos/component-images";
import { isPlain } from "../../modules/talos/schematic";
import type { ChangeOptions } from "../arguments";
import { httpUrl } from "../image/http";
import { postSchematic } from "../image/source";
import { persistently, report } from "../live/calls";
import type { TalosConnection } from "../live/connect";
import { needsImage } from "../live/differences";
import { isInMaintenance, uncordon } from "../live/drain";
import { reboot, restartNode, restartRisk, type Restart } from "../live/restart";
import type { ClusterState, NodeState } from "../live/state";
import type { Step } from "../live/steps";
import type { TalosFacts } from "../live/talos";
import { hasOurInstaller, hasWantedSchematic, INSTALLER, installerOf, runsWantedImage } from "../live/wanted";
import { untilHealthy } from "./gate";

export interface UpgradeOptions extends ChangeOptions {
  readonly dryRun?: boolean;
  readonly factory: string;
}

/**
 * Talos 1.13 has a newer upgrade call, after which the client must reboot the node, so a killed client would leave
 * it half upgraded. With the older call the node does everything by itself.
 */
function install(cluster: TalosConnection, node: NodeState, { timeout }: ChangeOptions): Restart {
  const { talos } = cluster;
  const image = installerOf(cluster, node);
  return {
    request(etcd) {
      report(`installing ${image}`);
      // Talos refuses an etcd of two members, for which the user has accepted the outage.
      const flags = [
        ...(talos.minor === "1.12" ? [] : ["--legacy"]),
        ...(etcd?.members.length === 2 ? ["--force"] : []),
      ];
      return talos.call(node.address, ["upgrade", "--image", image, "--wait=false", ...flags], { seconds: timeout });
    },
    async verify() {
      const facts = await persistently(() => talos.facts(node.address, []));
      if (runsWantedImage(cluster, node, facts)) return;
      throw new InputError([
        `${node.name} came back with its old image, of Talos ${facts.version}; look for the cause with: talosctl --nodes ${node.address} dmesg`,
      ]);
    },
  };
}

const needsRestart = (cluster: TalosConnection, node: NodeState): boolean =>
  needsImage(cluster, node) || Boolean(node.talos?.value?.hasStagedConfig);

function titleOf(cluster: TalosConnection, node: NodeState, facts: TalosFacts): string {
  const wanted = bareVersion(cluster.spec.talos.talosVersion);
  const changes = [
    facts.version !== wanted && `Talos ${wanted} in place of ${facts.version}`,
    // An image of no Image Factory may have extensions too, which the upgrade drops.
    (!hasWantedSchematic(cluster, node, facts) || (!facts.schematic && facts.extensions.length > 0)) &&
      `the file's extensions and kernel arguments (it has ${facts.extensions.join(", ") || "no extension"} now)`,
    facts.hasStagedConfig && "its staged config",
  ];
  return `Drain ${node.name}, and restart it with ${changes.filter(Boolean).join(" and ")}`;
}

/** Orders the nodes: any that an interrupted run has drained, the control planes with the leader last, the workers. */
function inUpgradeOrder({ nodes, etcd }: ClusterState): NodeState[] {
  const leader = etcd?.members.find(({ isLeader }) => isLeader)?.name;
  const rank = ({ name, role, kubeNode }: NodeState): number =>
    isInMaintenance(kubeNode) ? 0 : role === "worker" ? 3 : name === leader ? 2 : 1;
  return nodes.toSorted((a, b) => rank(a) - rank(b));
}

/** Returns why the nodes cannot be restarted as the file asks. */
export function talosRefusals(
  cluster: TalosConnection,
  { nodes, etcd }: ClusterState,
  options: ChangeOptions,
): string[] {
  const wanted = bareVersion(cluster.spec.talos.talosVersion);
  const stale = nodes.find(
    (node) => needsImage(cluster, node) && (versionInTag(installerOf(cluster, node)) ?? wanted) !== wanted,
  );
  const risks = nodes.flatMap((node) => (etcd && needsRestart(cluster, node) ? restartRisk(etcd, node, options) : []));
  return [
    ...(stale
      ? [
          `a patch sets ${INSTALLER} of ${stale.name} to another version than talos_version, ${wanted}; change or remove the patch`,
        ]
      : []),
    ...risks.slice(0, 1),
  ];
}

/** Returns the steps that give each fixed node its Talos image and its staged config. One restart does both. */
export function talosSteps(cluster: TalosConnection, state: ClusterState, options: UpgradeOptions): Step[] {
  const { talos } = cluster.spec;
  const factory = httpUrl("--factory", options.factory);
  // The Image Factory serves only the schematics that it was told of, and the deploy that tells it comes later.
  const register: Step = {
    title: "Register the file's extensions and kernel arguments with the Image Factory",
    run: async () =>
      void (await postSchematic(factory, talos, { retries: 3, signal: AbortSignal.timeout(options.timeout * 1000) })),
  };
  const isNew =
    !isPlain(talos) && state.nodes.some((node) => needsImage(cluster, node) && hasOurInstaller(cluster, node));
  const ofNodes = inUpgradeOrder(state).flatMap((node): Step[] => {
    const [{ kubeNode }, facts] = [node, node.talos?.value];
    if (facts && needsRestart(cluster, node)) {
      const restart = needsImage(cluster, node) ? install(cluster, node, options) : reboot(cluster, node);
      const run: Step["run"] = async (leave) => {
        await untilHealthy(cluster, options);
        await restartNode(cluster, node, restart, options, leave);
      };
      return [{ title: titleOf(cluster, node, facts), run }];
    }
    if (!kubeNode || !isInMaintenance(kubeNode)) return [];
    return [
      {
        title: `Uncordon ${node.name}, which an interrupted run left cordoned`,
        run: () => uncordon(cluster.kubernetes, kubeNode),
      },
    ];
  });
  return [...(isNew ? [register] : []), ...ofNodes];
}
