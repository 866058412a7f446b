import type { Construct } from "constructs";
import { InputError } from "../../../core/problems";
import { ADDONS } from "../../../features/addons/list";
import { HelmChart, type AddonProps } from "../../../modules/addons/chart";

export type { AddonProps } from "../../../modules/addons/chart";
export {
  ON_CONTROL_PLANES,
  replicasFor,
  WITH_CONTROL_PLANE_ROLE,
  type ControllerProps,
  type OwnIdentity,
  type Placement,
} from "../../../modules/addons/pods";

/**
 * A release of one of the project's charts, by name. Every add-on's construct is an instance of this class.
 * @deprecated Use an add-on's own construct, such as `Cilium`, and change it through `overrides`.
 */
export class Addon extends HelmChart {
  protected constructor(
    scope: Construct,
    id: string,
    name: string,
    values: object,
    props: AddonProps,
    releaseName?: string,
  ) {
    const chart = ADDONS.find((addon) => addon.chart.name === name)?.chart;
    if (!chart) throw new InputError([`${scope.node.path}/${id}: there is no chart ${name}`]);
    super(scope, id, { ...props, chart, values: [values], releaseName });
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    return Function.prototype[Symbol.hasInstance].call(this === Addon ? HelmChart : this, value);
  }
}
