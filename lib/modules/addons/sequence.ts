import type { ITerraformDependable } from "cdktf";
import type { AddonOverrides } from "../../core/addons";
import type { ChartName } from "../../core/versions";
import type { Dependent } from "../../terraform/meta-arguments";
import type { Addon, AddonProps } from "./addon";

export type AddonSettings = Readonly<Partial<Record<ChartName, AddonOverrides>>>;

/** Installs add-ons one after another, leaving out those that the user installs. */
export class AddonSequence {
  private waiting = true;

  constructor(
    private readonly settings: AddonSettings,
    private previous: readonly ITerraformDependable[],
  ) {}

  /** Exists once everything so far is installed. What depends on it is destroyed while all of that still runs. */
  get installed(): readonly ITerraformDependable[] {
    return this.previous;
  }

  /** Later add-ons cannot start until the user has installed something, so the deploy does not wait for their pods. */
  stopWaiting(): void {
    this.waiting = false;
  }

  /** The props of an add-on that comes after everything so far. */
  propsFor(name: ChartName, needs: readonly ITerraformDependable[] = []): AddonProps {
    return { overrides: this.settings[name], wait: this.waiting, dependsOn: [...this.previous, ...needs] };
  }

  /** Installs an add-on that later ones need in order to run. */
  foundation(
    name: ChartName,
    install: (props: AddonProps) => Addon,
    needs: readonly ITerraformDependable[] = [],
  ): void {
    if (!this.add(name, install, needs)) this.stopWaiting();
  }

  /** Holds later add-ons back until a check has passed, unless it could not pass yet. */
  check(install: (props: Dependent) => ITerraformDependable): void {
    if (this.waiting) this.previous = [install({ dependsOn: this.previous })];
  }

  add(
    name: ChartName,
    install: (props: AddonProps) => Addon,
    needs: readonly ITerraformDependable[] = [],
  ): Addon | undefined {
    if (this.settings[name]?.enabled === false) return undefined;
    const addon = install(this.propsFor(name, needs));
    this.previous = [addon.release];
    return addon;
  }
}
