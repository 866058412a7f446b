import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import type { Dependent } from "../../terraform/meta-arguments";
import { HelmChart, type AddonOverrides, type AddonProps, type HelmChartProps } from "./chart";

export type AddonSettings = Readonly<Partial<Record<string, AddonOverrides>>>;

/** Installs add-ons one after another, leaving out those that the user installs. */
export class AddonSequence {
  private waiting = true;

  constructor(
    private readonly settings: AddonSettings,
    private previous: readonly ITerraformDependable[],
  ) {}

  /** The dependencies that stand for all add-ons so far. A dependent is destroyed while those add-ons still run. */
  get installed(): readonly ITerraformDependable[] {
    return this.previous;
  }

  /** Whether the deploy waits for the pods of later add-ons. */
  get waits(): boolean {
    return this.waiting;
  }

  /** Makes later add-ons wait for these resources too. */
  waitFor(resources: readonly ITerraformDependable[]): void {
    this.previous = [...this.previous, ...resources];
  }

  /** Stops waiting for the pods of later add-ons, which cannot start until the user installs a missing add-on. */
  stopWaiting(): void {
    this.waiting = false;
  }

  /** Returns the props of an add-on that is installed after all add-ons so far. */
  propsFor(name: string, needs: readonly ITerraformDependable[] = []): AddonProps {
    return { overrides: this.settings[name], wait: this.waiting, dependsOn: [...this.previous, ...needs] };
  }

  /** Installs an add-on that later ones need in order to run. */
  foundation(
    name: string,
    install: (props: AddonProps) => HelmChart,
    needs: readonly ITerraformDependable[] = [],
  ): void {
    if (!this.add(name, install, needs)) this.stopWaiting();
  }

  /** Makes later add-ons wait for a check. The check is skipped if it needs an add-on that the user installs. */
  check(install: (props: Dependent) => ITerraformDependable): void {
    if (this.waiting) this.previous = [install({ dependsOn: this.previous })];
  }

  /** Installs a chart of your own after all add-ons so far, and returns it. `scope` needs a Helm provider. */
  addChart(scope: Construct, id: string, props: HelmChartProps): HelmChart {
    const { wait = this.waiting, dependsOn = [] } = props;
    const chart = new HelmChart(scope, id, { ...props, wait, dependsOn: [...this.previous, ...dependsOn] });
    this.previous = [chart.release];
    return chart;
  }

  /** Installs the add-on that `install` builds after all add-ons so far and `needs`, unless `name` is not enabled. */
  add(
    name: string,
    install: (props: AddonProps) => HelmChart,
    needs: readonly ITerraformDependable[] = [],
  ): HelmChart | undefined {
    if (this.settings[name]?.enabled === false) return undefined;
    const addon = install(this.propsFor(name, needs));
    this.previous = [addon.release];
    return addon;
  }
}
