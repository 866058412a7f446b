import { sortedEntries, sortedUnique } from "../../core/collections";
import type { EtcdState } from "../live/etcd";
import type { PoolState } from "../live/pools";
import { differs } from "../live/wanted";
import type { NodeStatus, Status } from "./status";

/** A list is cut after this many lines, so that the status fits one screen. `--json` has them all. */
const MOST_LINES = 12;

function table(rows: readonly (readonly string[])[]): string {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(width(column)))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** Returns the running versions, and the wanted one if any differs. */
function versions(running: readonly (string | undefined)[], wanted: string | undefined): string {
  const known = sortedUnique(running.filter((version) => version !== undefined));
  return (known.join(", ") || "-") + (known.some((version) => differs(version, wanted)) ? ` (wants ${wanted})` : "");
}

function nodeRow(node: NodeStatus, { wanted, etcd }: Status): string[] {
  const notes = [
    etcd?.members.some(({ name, isLeader }) => isLeader && name === node.name) && "etcd leader",
    node.cordoned && "cordoned",
    node.stagedConfig && "staged config",
    node.runsWantedImage === false && node.talosVersion === wanted.talosVersion && "other image",
  ];
  return [
    node.name,
    node.role,
    node.address,
    node.ready ? "yes" : "NO",
    versions([node.talosVersion], wanted.talosVersion),
    versions([node.kubeletVersion], wanted.kubernetesVersion),
    notes.filter(Boolean).join(", "),
  ];
}

function poolRow({ name, nodes }: PoolState, { wanted }: Status): string[] {
  return [
    name,
    `${nodes.filter(({ ready }) => ready).length}/${nodes.length}`,
    String(nodes.filter(({ outdated }) => outdated).length),
    versions(
      nodes.map((node) => node.talosVersion),
      wanted.talosVersion,
    ),
    versions(
      nodes.map((node) => node.kubeletVersion),
      wanted.kubernetesVersion,
    ),
  ];
}

function etcdLine({ hasQuorum, members }: EtcdState): string {
  if (!hasQuorum) return "no quorum";
  const names = members.map(({ name, fault }) => (fault ? `${name} (unhealthy)` : name));
  return `has a quorum, with ${members.filter(({ fault }) => !fault).length} healthy of ${members.length}: ${names.join(", ")}`;
}

export function age(time: string, now: number): string {
  const minutes = Math.max(0, Math.floor((now - Date.parse(time)) / 60_000));
  const [amount, unit] =
    minutes < 120 ? [minutes, "minute"] : minutes < 2880 ? [minutes / 60, "hour"] : [minutes / 1440, "day"];
  return new Intl.RelativeTimeFormat("en").format(-Math.floor(amount), unit as Intl.RelativeTimeFormatUnit);
}

function list(heading: string, lines: readonly string[]): string | false {
  const more = lines.length > MOST_LINES ? [`and ${lines.length - MOST_LINES} more; add --json to see them`] : [];
  return (
    lines.length > 0 && [heading, ...[...lines.slice(0, MOST_LINES), ...more].map((line) => `  - ${line}`)].join("\n")
  );
}

export function statusText(status: Status, now: number): string {
  const { nodes, pools, etcd, unreadyAddons, backups, wanted } = status;
  const expiries = sortedEntries(status.credentialsExpire).map(([file, time]) => `${file} until ${time.slice(0, 10)}`);
  const last = backups.last ? age(backups.last, now) : "none known";
  const facts = {
    Kubernetes: status.kubernetesVersion
      ? versions([status.kubernetesVersion], wanted.kubernetesVersion)
      : "does not answer",
    etcd: etcd && etcdLine(etcd),
    "Add-ons": unreadyAddons && (unreadyAddons.map(({ name }) => `${name} is not ready`).join(", ") || "all ready"),
    Credentials: expiries.join(", "),
    "Last backup": etcd && (backups.scheduled ? last : "none is scheduled"),
  };
  const parts = [
    nodes.length > 0 &&
      table([
        ["NODE", "ROLE", "ADDRESS", "READY", "TALOS", "KUBELET", "NOTES"],
        ...nodes.map((node) => nodeRow(node, status)),
      ]),
    pools.length > 0 &&
      table([["POOL", "READY", "OUTDATED", "TALOS", "KUBELET"], ...pools.map((pool) => poolRow(pool, status))]),
    table(Object.entries(facts).flatMap(([name, fact]) => (fact ? [[`${name}:`, fact]] : []))),
    list("Problems:", status.problems),
    list("Differences from the file:", status.pending),
    status.ok && `${status.name} is healthy, and runs the versions of its file.`,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
