/** The scaling benchmark's figures, as a Markdown table and a plot. */
import type { Result, Sample } from "./replay";

const NAMES = { "cluster-autoscaler": "Cluster Autoscaler", karpenter: "Karpenter" };

/** By the nearest rank. */
const percentile = (values: number[], share: number) =>
  [...values].sort((a, b) => a - b)[Math.ceil(values.length * share) - 1]!;

const percent = (share: number) => `${Math.round(share * 100)}%`;

function figuresOf({ threshold, samples, waits, moved }: Result) {
  const ideal = (sample: Sample) => (threshold ? sample.atThreshold : sample.full);
  const minutes = (nodes: (sample: Sample) => number) => samples.reduce((sum, each) => sum + nodes(each), 0) / 60;
  const [used, wanted] = [minutes(({ nodes }) => nodes), minutes(ideal)];
  const all = waits.map(({ seconds }) => seconds);
  const inBursts = waits.filter(({ during }) => during === "burst").map(({ seconds }) => seconds);
  const gaps = samples
    .filter((sample) => sample.settled && ideal(sample) >= 10)
    .map((sample) => sample.nodes / ideal(sample) - 1);
  return {
    "Median wait": `${percentile(all, 0.5).toFixed(1)} s`,
    "95th percentile": `${percentile(all, 0.95).toFixed(1)} s`,
    "95th percentile in bursts": `${percentile(inBursts, 0.95).toFixed(1)} s`,
    "Node-minutes": used.toFixed(0),
    "Ideal node-minutes": wanted.toFixed(0),
    "Settled size against the ideal, from 10 nodes": `${percent(Math.min(...gaps))} to ${percent(Math.max(...gaps))}`,
    "Pods evicted": String(moved),
  };
}

export function table(results: Result[]) {
  const columns = results.map(figuresOf);
  const heads = results.map(({ autoscaler, threshold }) => `${NAMES[autoscaler]}${threshold ? ", at 70%" : ""}`);
  const rows = Object.keys(columns[0]!).map((name, row) => [name, ...columns.map((each) => Object.values(each)[row])]);
  return [["", ...heads], ["---", ...heads.map(() => "---:")], ...rows]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}

const [WIDTH, PANEL, LEFT, MOST_NODES] = [760, 220, 40, 35];
const STYLES = {
  load: 'stroke="#888"',
  ideal: 'stroke="#888" stroke-dasharray="4 3"',
  plain: 'stroke="#d95f02" stroke-width="2"',
  threshold: 'stroke="#1f6fb2" stroke-width="2"',
};
const LEGEND = { load: "requests", ideal: "requests / 70%", plain: "nodes", threshold: "nodes with scale_up_at" };

const text = (x: number, y: number, content: string | number, anchor = "start") =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${content}</text>`;

function panel(runs: Result[], top: number) {
  const { samples, autoscaler } = runs[0]!;
  const x = (second: number) => Math.round(LEFT + (second / samples.length) * (WIDTH - LEFT - 10));
  const y = (nodes: number) => Math.round(top + (PANEL - 40) * (1 - nodes / MOST_NODES));
  const line = (of: Sample[], value: (sample: Sample) => number, style: string) => {
    const changes = of.filter((sample, index) => index === 0 || value(sample) !== value(of[index - 1]!));
    const path = changes.map((sample) => `H${x(sample.second)}V${y(value(sample))}`).join("");
    return `<path d="M${LEFT} ${y(0)}${path}H${x(of.length)}" fill="none" ${style}/>`;
  };
  const minutes = samples.filter(({ second }) => second % 60 === 0).map(({ second }) => second);
  return [
    ...[0, 10, 20, 30].flatMap((nodes) => [
      `<path d="M${LEFT} ${y(nodes)}H${WIDTH - 10}" stroke="#e4e4e4"/>`,
      text(LEFT - 6, y(nodes) + 4, nodes, "end"),
    ]),
    ...minutes.map((second) => text(x(second), y(0) + 16, `${second / 60} min`, "middle")),
    text(LEFT + 6, top + 14, `${NAMES[autoscaler]}, in nodes`),
    line(samples, ({ full }) => full, STYLES.load),
    line(samples, ({ atThreshold }) => atThreshold, STYLES.ideal),
    ...runs.map((run) => line(run.samples, ({ nodes }) => nodes, run.threshold ? STYLES.threshold : STYLES.plain)),
  ];
}

/** Load and nodes over time, as SVG with one panel for each autoscaler. */
export function plot(results: Result[]) {
  const autoscalers = [...new Set(results.map(({ autoscaler }) => autoscaler))];
  const legend = Object.entries(STYLES).flatMap(([key, style], index) => [
    `<path d="M${LEFT + index * 160} 14h24" ${style}/>`,
    text(LEFT + index * 160 + 30, 18, LEGEND[key as keyof typeof LEGEND]),
  ]);
  const panels = autoscalers.flatMap((name, index) =>
    panel(
      results.filter(({ autoscaler }) => autoscaler === name),
      34 + index * PANEL,
    ),
  );
  const size = `width="${WIDTH}" height="${24 + autoscalers.length * PANEL}"`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12">`;
  return [svg, `<rect ${size} fill="#fff"/>`, ...legend, ...panels, "</svg>\n"].join("\n");
}
