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
  /** False where an empty chart took its place. */
  real: boolean;
  path: string;
}

function emptyChart(path: string, name: string, version: string) {
  mkdirSync(path, { recursive: true });
  writeFileSync(join(path, "Chart.yaml"), stringify({ apiVersion: "v2", name, version }));
  // Pools cannot be installed without these, and the real chart holds nothing else.
  const upstream = upstreamDir();
  if (name === "karpenter-crd" && upstream) {
    cpSync(join(upstream, "karpenter/crds"), join(path, "templates"), { recursive: true });
  }
  return path;
}

/** Finds a chart on disk for each release that would download one: the real one in CHARTS_DIR, or an empty one. */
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
      return { release, chart, real: false, path: emptyChart(join(scratch, "charts", chart), name, version) };
    });
}

/** Nothing runs pods, so nothing may wait for one; `atomic` implies waiting. */
export const releaseOverride = ({ path }: Chart) => ({
  chart: path,
  repository: null,
  wait: false,
  wait_for_jobs: false,
  atomic: false,
});

export const describeChart = ({ chart, real }: Chart) =>
  `${chart}: ${real ? "the real chart" : "an empty chart, as CHARTS_DIR does not hold it"}`;
