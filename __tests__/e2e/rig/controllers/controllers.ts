import { connect } from "node:net";
import { pipeline } from "node:stream";
import type { Moto } from "../aws/moto";
import type { Client } from "../kubernetes/client";
import { Ports } from "../network";
import type { Machine } from "../nodes/machine";
import type { Program } from "../process";
import type { Values } from "../stand-in/values";
import { containerOf, podFolder, startContainer } from "./container";
import { AUTOSCALERS, CLOUD_CONTROLLER, type Container, type Controller } from "./launch";
import { SERVICES } from "./services";

export interface ControllerOptions {
  /** Whether the autoscalers run the real programs, or the names of the Deployments that do. The others do nothing. */
  autoscalers?: boolean | string[];
  /** Further arguments by controller, such as shorter delays. */
  controllerArgs?: Record<string, string[]>;
}

/** The cloud around the pods. */
interface Cloud {
  moto?: Moto;
  /** The ARN of the role that EKS Pod Identity gives a pod. */
  podRole(pod: Values): string | undefined;
}

interface Running {
  podUid: string;
  program?: Program;
  sidecars?: Program[];
  health?: string;
  ready?: boolean;
}

const RESTART_MS = 5000;

/**
 * Runs the real program for each pod of a controller that the rig has. Of a workload's pods one runs it, and the others
 * are ready as its standbys would be. Any other pod is ready and does nothing.
 */
export class Controllers {
  private readonly running = new Map<string, Running>();
  private readonly ports = new Ports();
  private readonly started: { name: string; program: Program }[] = [];

  constructor(
    private readonly options: ControllerOptions,
    private readonly cloud: () => Cloud,
  ) {}

  /** Of the controllers that have been started. */
  get names() {
    return [...new Set(this.started.map(({ name }) => name))];
  }

  /** What a controller has printed, over all its starts. */
  log(name: string) {
    return this.started.flatMap((each) => (each.name === name ? [each.program.output] : [])).join("");
  }

  /** Each call that RBAC or IAM has refused a controller. */
  get refusals() {
    const lines = this.started.flatMap(({ program }) => program.output.split("\n"));
    const forbidden = lines.flatMap((line) => /User \\?"system:serviceaccount.* cannot .*/.exec(line)?.[0] ?? []);
    return [...new Set([...forbidden, ...(this.cloud().moto?.iam.denied ?? [])])];
  }

  async run(api: Client, pod: Values, machine: Machine) {
    const [{ image, args = [] }] = pod.spec.containers;
    const controller = [CLOUD_CONTROLLER, ...AUTOSCALERS, ...SERVICES].find((each) => each.image.test(image));
    // A CSI driver's node plugin has the image of its controller, and needs a real machine.
    if (!controller || args[0] === "node") return true;
    const workload = pod.metadata.ownerReferences[0].name.replace(`-${pod.metadata.labels["pod-template-hash"]}`, "");
    const { autoscalers } = this.options;
    const wanted = Array.isArray(autoscalers) ? autoscalers.includes(workload) : autoscalers;
    if (SERVICES.includes(controller) ? !controller.path() : !wanted && controller !== CLOUD_CONTROLLER) return true;
    const running = this.running.get(workload);
    if (running) return (running.ready ||= await this.probe(running));
    await this.start(api, pod, machine, controller, workload);
    return false;
  }

  /** Stops the programs of all other pods. */
  async keepOnly(pods: Values[]) {
    for (const [workload, { podUid, program, sidecars = [] }] of this.running) {
      if (pods.some(({ metadata }) => metadata.uid === podUid)) continue;
      this.running.delete(workload);
      await Promise.all([program, ...sidecars].map((each) => each?.kill()));
    }
    if (this.running.size === 0) await this.ports.open([]);
  }

  private async probe({ program, health }: Running) {
    if (!program || !health) return Boolean(program);
    return fetch(health).then(
      ({ ok }) => ok,
      () => false,
    );
  }

  private async start(api: Client, pod: Values, machine: Machine, controller: Controller, workload: string) {
    const { name } = controller;
    const running: Running = { podUid: pod.metadata.uid };
    const forget = () => this.running.get(workload) === running && this.running.delete(workload);
    this.running.set(workload, running);
    try {
      const path = controller.path();
      if (!path) throw new Error(`PROGRAMS_DIR has no ${name}.`);
      const container = await this.withCredentials(await containerOf(api, pod), pod, machine);
      const launch = controller.launch(container, this.cloud().moto!, machine);
      launch.args.push(...(this.options.controllerArgs?.[name] ?? []));
      if (controller.service) await this.expose(api, pod, controller.service);
      const root = podFolder();
      const others = [];
      for (const [sidecar, pathOf] of Object.entries(controller.sidecars ?? {})) {
        const own = await containerOf(
          api,
          pod,
          pod.spec.containers.find((each: Values) => each.name === sidecar),
        );
        others.push({
          name: sidecar,
          program: startContainer(api, pathOf()!, controller.launch(own, this.cloud().moto!, machine), root),
        });
      }
      const program = startContainer(api, path, launch, root);
      Object.assign(running, { program, sidecars: others.map((each) => each.program), health: launch.health });
      this.started.push({ name, program }, ...others);
      void program.done.then(() => {
        for (const sidecar of running.sidecars ?? []) void sidecar.kill();
        Object.assign(running, { program: undefined, ready: false });
        setTimeout(forget, RESTART_MS).unref();
      });
    } catch (error) {
      forget();
      throw error;
    }
  }

  /** Leads a Service's address to its target port, if its selector matches the pod. */
  private async expose(api: Client, { metadata }: Values, service: string) {
    const { spec } = await api.call("GET", `/api/v1/namespaces/${metadata.namespace}/services/${service}`);
    if (!Object.entries(spec.selector).every(([key, value]) => metadata.labels[key] === value)) return;
    const [{ port, targetPort }] = spec.ports;
    await this.ports.open([
      {
        host: spec.clusterIP,
        port,
        accept: (socket) => pipeline(socket, connect(targetPort, "127.0.0.1"), socket, () => undefined),
      },
    ]);
  }

  /** In the AWS SDK's order. At a hop limit of 1, only a pod on the host's network gets its instance's role. */
  private async withCredentials(container: Container, pod: Values, { instance }: Machine): Promise<Container> {
    const { moto, podRole } = this.cloud();
    if (!moto) return container;
    const { AWS_ACCESS_KEY_ID: ownKey } = container.env;
    const profile =
      pod.spec.hostNetwork && moto.instances.all.get(instance?.id ?? "")?.instance.IamInstanceProfile?.Arn;
    const role = podRole(pod) ?? (profile && (await moto.iam.roleOfProfile(profile)));
    if (ownKey) await moto.iam.enforceOnKey(ownKey);
    const keys = !ownKey && role ? moto.iam.keysOfRole(role) : {};
    // The SDK for Go makes its client for STS before it reads the general setting.
    const endpoints = { AWS_ENDPOINT_URL: moto.config.endpoint, AWS_ENDPOINT_URL_STS: moto.config.endpoint };
    return { ...container, env: { ...container.env, ...keys, ...endpoints } };
  }
}
