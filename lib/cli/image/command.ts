import type { Command } from "commander";
import { IMAGE_FACTORY_HOST } from "../../modules/talos/schematic";
import { forEnvironment, wholeNumber } from "../arguments";
import { runImport, type ImportOptions } from "./run";

export function addImage(program: Command): void {
  const command = program
    .command("image")
    .summary("bring Talos images to AWS")
    .command("import")
    .summary("make an AMI of each Talos image that an environment lacks")
    .description("Makes an AMI of each Talos image that an environment's nodes and pools need and its region lacks.");
  forEnvironment(command)
    .option("--factory <url>", "the Image Factory", `https://${IMAGE_FACTORY_HOST}`)
    .option("--from <file-or-url>", "a raw disk image, plain or xz, in place of the Factory's")
    .option("--for <node-or-pool>", "only the image that this node or pool boots")
    .option("--parallel <blocks>", "how many blocks to upload at a time", wholeNumber(1, 64), 16)
    .option("--retries <count>", "how often to repeat a download or upload that fails", wholeNumber(0, 100), 9)
    .action((env: string, options: ImportOptions) => runImport(env, options));
}
