import type { Command } from "commander";

export function addReview(program: Command): void {
  program
    .command("review")
    .summary("say what a plan does to the cluster")
    .description(
      "Says in Markdown what a plan does to the cluster. Exits 2 on a loss, a possible loss or an outage, and 1 on bad input.",
    )
    .argument("<plan>", "a file with the output of `terraform show -json PLANFILE`, or - for standard input")
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- import() cannot load TypeScript under tsx/cjs
    .action((file: string) => (require("./run") as typeof import("./run")).runReview(file));
}
