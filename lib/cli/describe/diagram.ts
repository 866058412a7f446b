import { sortedUnique } from "../../core/collections";
import type { Layout, PlacedNode, PlacedPool } from "../../spec/layout";
import { upperBound } from "./bill";

/** The most boxes drawn for identical nodes in one zone or host. A larger group is drawn as a single box. */
const MOST_BOXES = 3;

/** Returns a quoted label. Special characters become entities, because Mermaid reads Markdown and HTML in labels. */
function label(...lines: readonly (string | false | undefined)[]): string {
  const plain = (line: string): string => line.replace(/[^\w ',.:/-]/gu, (char) => `#${char.codePointAt(0)};`);
  return `"${lines.flatMap((line) => (line ? plain(line) : [])).join("<br/>")}"`;
}

function boxesOf(nodes: readonly PlacedNode[]): { text: string; role: string }[] {
  const alike = new Map<string, PlacedNode[]>();
  for (const node of nodes) alike.set(node.role + node.size, [...(alike.get(node.role + node.size) ?? []), node]);
  return [...alike.values()].flatMap((group) => {
    const names = group.map(({ name }) => name);
    const titles = names.length > MOST_BOXES ? [`${names.length} nodes: ${names[0]} ... ${names.at(-1)}`] : names;
    const { role = "", size } = group[0] ?? {};
    return titles.map((title) => ({ text: label(title, role.replace("-", " "), size), role }));
  });
}

function poolLabel(pool: PlacedPool): string {
  const range = pool.min === pool.max ? `${pool.min} nodes` : `nodes: ${pool.min} to ${upperBound(pool)}`;
  return label(`Pool ${pool.name}`, pool.kind, `${pool.types}${pool.spot ? ", spot" : ""}`, range);
}

/** Returns a Mermaid flowchart of the API endpoint, the zones or hosts with their nodes, and the pools. */
export function diagram({ entrance, tenantHost, nodes, pools, zones, natGatewayZones }: Layout): string {
  const places = sortedUnique([...nodes.map(({ place }) => place), ...zones]);
  const lines = [`api([${label(...entrance)}])`];
  const links: string[] = [];
  if (tenantHost) lines.push(`tenants([${label("Public load balancer", "vCluster Platform", tenantHost)}])`);

  places.forEach((place, index) => {
    const boxes = boxesOf(nodes.filter((node) => node.place === place));
    const id = (box: number): string => `node${index}_${box}`;
    const contents = [
      ...boxes.map(({ text }, box) => `${id(box)}[${text}]`),
      ...(natGatewayZones.includes(place) ? [`nat${index}{{"NAT gateway"}}`] : []),
    ];
    if (contents.length === 0) lines.push(`place${index}[${label(place)}]`);
    else lines.push(`subgraph place${index}[${label(place)}]`, ...contents.map((line) => `  ${line}`), "end");
    boxes.forEach(({ role }, box) => role === "control-plane" && links.push(`api --> ${id(box)}`));
    if (nodes.length === 0) links.push(`api --> place${index}`);
    else if (contents.length === 0) links.push(`api -.- place${index}`);
  });
  pools.forEach((pool, index) => {
    lines.push(`pool${index}[[${poolLabel(pool)}]]`);
    const inZones = pool.zones.map((zone) => `place${places.indexOf(zone)}`);
    const sources = inZones.length > 0 ? inZones : ["tenants"];
    links.push(...sources.map((source) => `${source} -.- pool${index}`));
  });
  return ["flowchart TB", ...[...lines, ...links].map((line) => `  ${line}`)].join("\n");
}
