import { imagesFor, type Image } from "./aws/images";
import { Moto } from "./aws/moto";
import { Kubernetes } from "./kubernetes/kubernetes";
import { Omnictl } from "./omni/omnictl";
import { ProxmoxApi } from "./proxmox/api";
import { ProxmoxHost } from "./proxmox/host";
import type { Behaviour } from "./stand-in/behaviour";
import { serve, type StandIn } from "./stand-in/server";
import type { Values } from "./stand-in/values";
import { TalosCluster } from "./talos/cluster";
import { SchematicFactory } from "./talos/factory";
import { Machines } from "./talos/machines";
import { talosProvider } from "./talos/provider";
import { realProgram, releaseFor } from "./talos/releases";

/** What a stack's providers talk to. Each service starts when a stack first requires its provider. */
export class Services {
  readonly kubernetes: Kubernetes;
  readonly factory = new SchematicFactory();
  moto?: Moto;
  talos?: TalosCluster;
  proxmox?: ProxmoxHost;
  omnictl?: Omnictl;
  private proxmoxApi?: ProxmoxApi;
  private machines?: Machines;
  private readonly standIns = new Map<string, StandIn & { constraint: string }>();

  constructor(
    private readonly scratch: string,
    private readonly extraImages: Image[],
  ) {
    this.kubernetes = new Kubernetes(scratch);
  }

  /** Leads Terraform to the services. */
  get env() {
    const attachments = [...this.standIns].flatMap(([source, { attachment }]) =>
      ["registry.terraform.io", "registry.opentofu.org"].map((host) => [`${host}/${source}`, attachment]),
    );
    return {
      ...this.moto?.env,
      ...this.proxmoxApi?.env,
      ...this.omnictl?.env,
      TF_REATTACH_PROVIDERS: JSON.stringify(Object.fromEntries(attachments)),
    };
  }

  async provide(stack: Values, variables: Values) {
    const required = stack.terraform?.required_providers ?? {};
    if (required.aws) {
      const [provider] = [stack.provider.aws].flat();
      if (!this.moto) {
        this.moto = new Moto(this.scratch, provider);
        await this.moto.start([...imagesFor(stack, variables), ...this.extraImages]);
      }
      this.moto.addProfile(provider.profile);
    }
    if (variables.talos_management === "omni" && !this.omnictl) {
      this.omnictl = new Omnictl(this.scratch, this.moto!, this.kubernetes);
      await this.omnictl.start();
    }
    if (required.proxmox) {
      const started = (node: string) => this.talos?.calls.push({ call: "start", node, endpoint: node });
      const host = (this.proxmox ??= new ProxmoxHost(started));
      host.provide(variables);
      await (this.proxmoxApi ??= new ProxmoxApi(this.scratch, host)).listen(
        [stack.provider.proxmox].flat()[0].endpoint,
      );
    }
    if (required.talos) await this.provideTalos(required.talos.version, variables);
  }

  async stop() {
    for (const standIn of this.standIns.values()) standIn.stop();
    this.omnictl?.stop();
    this.proxmoxApi?.stop();
    this.factory.stop();
    await this.talos?.stop();
    await Promise.all([this.moto?.stop(), this.kubernetes.stop()]);
  }

  /** Terraform finds a real release in its mirror, unless a stand-in is attached. */
  private async provideTalos(constraint: string, variables: Values) {
    const cluster = (this.talos ??= new TalosCluster(
      variables.platform === "metal" ? "metal" : "cloud",
      this.kubernetes,
      this.factory,
    ));
    await (this.machines ??= new Machines(cluster)).follow(variables, this.moto, this.proxmox);
    await this.factory.start();
    const release = releaseFor(constraint);
    cluster.realProvider = Boolean(realProgram(release));
    if (!cluster.realProvider) return this.play("siderolabs/talos", constraint, () => talosProvider(release, cluster));
    this.standIns.get("siderolabs/talos")?.stop();
    this.standIns.delete("siderolabs/talos");
  }

  /** A new version constraint brings a new stand-in, as it would a new provider. */
  private async play(source: string, constraint: string, behaviour: (constraint: string) => Behaviour) {
    const current = this.standIns.get(source);
    if (current?.constraint === constraint) return;
    this.standIns.set(source, { ...(await serve(behaviour(constraint))), constraint });
    current?.stop();
  }
}
