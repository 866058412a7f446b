import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { App, TerraformStack } from "cdktf";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "./folders";
import { Template } from "./template";

export const newApp = () => new App({ outdir: folderWith(), stackTraces: false });

/** A stock stack that has only an AWS provider. */
export function stackInAws(app: App, name: string, provider = {}) {
  const stack = new TerraformStack(app, name);
  new AwsProvider(stack, "aws", { region: "eu-west-1", ...provider });
  return stack;
}

/** Each stack in an output folder, with the stacks that it is deployed after. */
export function stacksIn(outdir: string) {
  const read = (file: string) => JSON.parse(readFileSync(join(outdir, file), "utf8"));
  const entries = Object.entries<any>(read("manifest.json").stacks).map(
    ([name, { synthesizedStackPath, dependencies }]) => {
      const template = Object.assign(new Template(read(synthesizedStackPath)), {
        after: dependencies.sort() as string[],
      });
      return [name, template] as const;
    },
  );
  return Object.fromEntries(entries);
}

/** Only a whole synth finds the references between stacks. */
export function synthApp(app: App) {
  app.synth();
  return stacksIn(app.outdir);
}

/** Returns the warnings that something prints. */
export function printedBy(action: () => unknown) {
  const printed = jest.spyOn(console, "error").mockImplementation(() => undefined);
  try {
    action();
    return printed.mock.calls.map(([line]) => line as string);
  } finally {
    printed.mockRestore();
  }
}
