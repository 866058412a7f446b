import { sortedUnique } from "../../core/collections";
import { blocks, instances, type Value } from "./blocks";
import { fixedNodes, mostOf, pools, type FixedNode, type Pool } from "./layout";

/** More like nodes than this in one place are drawn as one box. */
const MOST_BOXES = 3;

/** Mermaid reads Markdown and HTML in a label, so all but the plainest characters become entities. */
function label(...lines: readonly (string | false | undefined)[]): string {
  const plain = (line: string): string => line.replace(/[^\w ',.:/-]/gu, (char) => `#${char.codePointAt(0)};`);
  return `"${lines.flatMap((line) => (line ? plain(line) : [])).join("<br/>")}"`;
}

/** How people and workers reach the Kubernetes API. */
function entrance(stack: Value, variables: Value): string {
  const host = variables.at("cluster_endpoint_host").text;
  const [balancer] = blocks(stack, "aws_lb");
  if (balancer) {
    const ports = sortedUnique(blocks(stack, "aws_lb_listener").map((listener) => listener.at("port").text));
    const reach = balancer.at("internal").raw ? "Internal" : "Public";
    return label(`${reach} load balancer`, host || balancer.at("name").text, `ports ${ports.join(", ")}`);
  }
  const [eks] = blocks(stack, "aws_eks_cluster");
  if (eks) {
    const reach = eks.at("vpc_config", "endpoint_public_access").raw ? "public and private" : "private";
    return label(`EKS ${eks.at("version").text} control plane`, `${reach} endpoint`);
  }
  const vip = variables.at("vip").text;
  return label(
    "Kubernetes API",
    host,
    vip && `virtual IP ${vip}`,
    variables.at("omni_endpoint").text.replace(/^\w+:\/\//, "Omni at "),
  );
}

function boxesOf(nodes: readonly FixedNode[]): { text: string; role: string }[] {
  const alike = new Map<string, FixedNode[]>();
  for (const node of nodes) alike.set(node.role + node.size, [...(alike.get(node.role + node.size) ?? []), node]);
  return [...alike.values()].flatMap((group) => {
    const names = group.map(({ name }) => name);
    const titles = names.length > MOST_BOXES ? [`${names.length} nodes: ${names[0]} ... ${names.at(-1)}`] : names;
    const { role = "", size } = group[0] ?? {};
    return titles.map((title) => ({ text: label(title, role.replace("-", " "), size), role }));
  });
}

function poolLabel(pool: Pool): string {
  const range = pool.min === pool.max ? `${pool.min} nodes` : `nodes: ${pool.min} to ${mostOf(pool)}`;
  return label(`Pool ${pool.name}`, pool.kind, `${pool.types}${pool.spot ? ", spot" : ""}`, range);
}

/** A Mermaid flowchart: the API's entrance, then the zones or hosts with their nodes, then the pools that span them. */
export function diagram(stack: Value, variables: Value): string {
  const nodes = fixedNodes(stack, variables);
  const allPools = pools(stack, variables);
  const gateways = instances(stack, "aws_nat_gateway").map(([zone]) => zone);
  const zones = sortedUnique([...variables.at("availability_zones").zones, ...allPools.flatMap((pool) => pool.zones)]);
  const places = sortedUnique([...nodes.map(({ place }) => place), ...zones]);
  const lines = [`api([${entrance(stack, variables)}])`];
  const links: string[] = [];
  const platform = variables.at("auto_nodes", "host").text;
  if (platform) lines.push(`tenants([${label("Public load balancer", "vCluster Platform", platform)}])`);

  places.forEach((place, index) => {
    const boxes = boxesOf(nodes.filter((node) => node.place === place));
    const id = (box: number): string => `node${index}_${box}`;
    const contents = [
      ...boxes.map(({ text }, box) => `${id(box)}[${text}]`),
      ...(gateways.includes(place) ? [`nat${index}{{"NAT gateway"}}`] : []),
    ];
    if (contents.length === 0) lines.push(`place${index}[${label(place)}]`);
    else lines.push(`subgraph place${index}[${label(place)}]`, ...contents.map((line) => `  ${line}`), "end");
    boxes.forEach(({ role }, box) => role === "control-plane" && links.push(`api --> ${id(box)}`));
    if (nodes.length === 0) links.push(`api --> place${index}`);
    else if (contents.length === 0) links.push(`api -.- place${index}`);
  });
  allPools.forEach((pool, index) => {
    lines.push(`pool${index}[[${poolLabel(pool)}]]`);
    const inZones = pool.zones.map((zone) => `place${places.indexOf(zone)}`);
    const sources = inZones.length > 0 ? inZones : [pool.ofTenant ? "tenants" : "api"];
    links.push(...sources.map((source) => `${source} -.- pool${index}`));
  });
  return ["flowchart TB", ...[...lines, ...links].map((line) => `  ${line}`)].join("\n");
}
