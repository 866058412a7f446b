import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { stringify } from "yaml";
import { upstreamDir } from "../../../support/upstream";
import type { Values } from "../stand-in/values";

export interface Chart {
  /** The name of the `helm_release`. */
  release: string;
  /** As in "cilium-1.19.6". */
  chart: string;
  /** False where a fallback took its place. */
  real: boolean;
  path: string;
}

/** A chart that is empty, but for what the rest of a deploy cannot do without. */
function fallbackChart(path: string, name: string, version: string) {
  mkdirSync(path, { recursive: true });
  writeFileSync(join(path, "Chart.yaml"), stringify({ apiVersion: "v2", name, version }));
  // Pools cannot be installed without these, and the real chart holds nothing else.
  const upstream = upstreamDir();
  if (name === "karpenter-crd" && upstream) {
    cpSync(join(upstream, "karpenter/crds"), join(path, "templates"), { recursive: true });
  }
  // No Node is ready or initialized without these two.
  const template = join(__dirname, "fallback-charts", `${name}.tpl`);
  if (existsSync(template)) cpSync(template, join(path, "templates/objects.yaml"));
  return path;
}

/** Finds a chart on disk for each release that would download one: the real one in CHARTS_DIR, or a fallback. */
export function localCharts(stack: Values, scratch: string): Chart[] {
  return Object.entries<Values>(stack.resource?.helm_release ?? {})
    .filter(([, { repository, chart }]) => repository || chart.includes("://"))
    .map(([release, { chart: source, version = "0.0.0" }]) => {
      if (`${source}${version}`.includes("${")) {
        throw new Error(`The rig cannot redirect helm_release.${release}: its chart or version is an expression.`);
      }
      const name = basename(source);
      const chart = `${name}-${version}`;
      const archive = process.env.CHARTS_DIR && join(process.env.CHARTS_DIR, `${chart}.tgz`);
      if (archive && existsSync(archive)) return { release, chart, real: true, path: archive };
      return { release, chart, real: false, path: fallbackChart(join(scratch, "charts", chart), name, version) };
    });
}

/** Leads a stack to charts on disk and to the emulated Image Factory. Terraform merges this over the product's file. */
export function stackOverrides(stack: Values, charts: Chart[], factoryUrl: string) {
  const releases = Object.fromEntries(charts.map(({ release, path }) => [release, { chart: path, repository: null }]));
  return {
    resource: charts.length > 0 ? { helm_release: releases } : undefined,
    provider: stack.terraform?.required_providers?.talos && { talos: { image_factory_url: factoryUrl } },
  };
}

export const describeChart = ({ chart, real }: Chart) =>
  `${chart}: ${real ? "the real chart" : "a fallback, as CHARTS_DIR does not hold it"}`;
