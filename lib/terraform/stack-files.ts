import { TerraformStack, type ISynthesisSession } from "cdktf";
import { addCustomSynthesis } from "cdktf/lib/synthesize/synthesizer";
import { Construct } from "constructs";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const FOLDER = "files";

/**
 * Plain files beside a stack's cdk.tf.json, in the folder `files`. Only `app.synth()` writes them, and it empties the
 * folder first, so a file that is no longer added does not linger.
 */
export class StackFiles extends Construct {
  private readonly texts = new Map<string, string>();

  private constructor(stack: TerraformStack) {
    super(stack, "stack-files");
    addCustomSynthesis(this, { onSynthesize: (session) => writeStackFiles(this, session, FOLDER, this.contents) });
  }

  /** Returns the files of the stack that `scope` is in. */
  static of(scope: Construct): StackFiles {
    const stack = TerraformStack.of(scope);
    return stack.node.children.find((child) => child instanceof StackFiles) ?? new StackFiles(stack);
  }

  /** Each file's text, by its name in the folder. */
  get contents(): Readonly<Record<string, string>> {
    return Object.fromEntries(this.texts);
  }

  /** Adds a file and returns its path relative to the stack's folder, where Terraform runs. Tokens are not resolved. */
  add(name: string, text: string): string {
    if (!name.split("/").every((part) => /^\w[\w.-]*$/.test(part))) {
      throw new Error(`${this.node.path}: "${name}" is not a plain relative path; use one such as boot/menu.txt`);
    }
    if (this.texts.has(name)) throw new Error(`${this.node.path}: ${name} is added twice; rename one of them`);
    this.texts.set(name, text);
    return `${FOLDER}/${name}`;
  }
}

/** Makes a folder of the stack that `scope` is in hold exactly these files. */
export function writeStackFiles(
  scope: Construct,
  { outdir, manifest }: ISynthesisSession,
  folder: string,
  texts: Readonly<Record<string, string>>,
): void {
  const root = join(outdir, manifest.forStack(TerraformStack.of(scope)).workingDirectory, folder);
  rmSync(root, { recursive: true, force: true });
  for (const [name, text] of Object.entries(texts)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
}
