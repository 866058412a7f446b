import { App } from "cdktf";
import { createStack, defineEnvironment, Sqs } from "../../lib";
import { newApp } from "../support/apps";
import { folderWith } from "../support/folders";
import { HYBRID } from "../support/hybrid";

/** Loads a module again, with a copy of CDKTF of its own. */
function secondCopy<T>(name: string) {
  let loaded!: T;
  jest.isolateModules(() => (loaded = jest.requireActual(name)));
  return loaded;
}

test("a binding that uses another copy of the core is refused", () => {
  const app = newApp();
  const stack = createStack(app, defineEnvironment("hybrid", { ...HYBRID } as any));
  const { SqsQueue } = secondCopy<any>("@cdktf/provider-aws/lib/sqs-queue");
  new SqsQueue(stack, "queue", {});
  expect(() => app.synth()).toThrow(/^hybrid\/queue: comes from a second copy of cdktf or cdktn/);
});

test("so is a stack of another copy that has one of the constructs", () => {
  const other = secondCopy<any>("cdktf");
  const app: App = new other.App({ outdir: folderWith() });
  new Sqs(new other.TerraformStack(app, "own"), "sqs", { clusterName: "a", environment: "b" });
  expect(() => app.synth()).toThrow(/^own: comes from a second copy/);
});
