/**
 * Every construct that the package's root exports, with props that it really gets. They are recorded while sample
 * stacks are built, so this module must be loaded before any of lib/.
 */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Construct } from "constructs";
import { newApp } from "./apps";

export interface Built {
  readonly name: string;
  readonly Class: new (scope: Construct, id: string, props: any) => Construct;
  readonly props: any;
  readonly construct: Construct;
}

const built = new Map<Construct, Built>();

function recording(Class: any) {
  return new Proxy(Class, {
    construct(_, args, target) {
      const construct: any = Reflect.construct(Class, args, target);
      // A class that its own file builds is seen only here in its base class, to which it passes its props on.
      built.set(construct, { name: target.name, Class: target, props: args[2] ?? {}, construct });
      return construct;
    },
  });
}

const MODULES = join(__dirname, "../../lib/modules");
for (const file of readdirSync(MODULES, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"))) {
  jest.doMock(join(MODULES, file), () => {
    const entries = Object.entries<any>(jest.requireActual(join(MODULES, file)));
    const wrapped = entries.map(([name, value]) => [
      name,
      value?.prototype instanceof Construct ? recording(value) : value,
    ]);
    return { __esModule: true, ...Object.fromEntries(wrapped) };
  });
}

/** Builds each sample's stack, and returns the constructs of the root's classes in it. */
export async function sampleConstructs() {
  const root = await import("../../lib");
  const { sampleVariables } = await import("./samples");
  return (await sampleVariables()).map((variables) => {
    const app = newApp();
    built.clear();
    const stack = root.createStack(app, root.defineEnvironment("cluster", variables));
    // These are built by a definition in their own file, or by no stack.
    const allocatable = { cpuMillicores: 1900, memoryMiB: 7000, pods: 110 };
    const pools = {
      p: { thresholds: { memoryPercent: 70 }, allocatable, taints: [{ key: "a", effect: "NoSchedule" as const }] },
    };
    const extra = new Construct(stack, "extra");
    new root.Headroom(extra, "headroom", {
      pools,
      placement: root.ON_CONTROL_PLANES,
      dependsOn: [stack.node.findChild("preflight") as any],
    });
    new root.SharedVpc(extra, "vpc", {
      name: "shared",
      environment: "dev",
      availabilityZones: ["eu-west-1a"],
      vpcCidr: "10.1.0.0/16",
    });
    stack.node.tryRemoveChild("extra");
    return { app, stack, constructs: [...built.values()].filter(({ name }) => name in root) };
  });
}
