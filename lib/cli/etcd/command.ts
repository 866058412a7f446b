import { Option, type Command } from "commander";
import { waitingForNodes } from "../arguments";
import { runBackup, type BackupOptions } from "./backup";
import { runRestore, type RestoreOptions } from "./restore";

export function addEtcd(program: Command): void {
  const etcd = program.command("etcd").summary("back up or restore a Talos cluster's etcd");
  waitingForNodes(etcd.command("backup"))
    .description("Saves a snapshot of etcd, by default in .clusters/, which git ignores.")
    .option("--to <file>", "the file to write")
    .addOption(new Option("--bucket", "run the job of etcd_backup now, which stores it in the bucket").conflicts("to"))
    .action((env: string, options: BackupOptions) => runBackup(env, options));
  waitingForNodes(etcd.command("restore"))
    .description(
      "Erases etcd on the control planes and starts it from a snapshot. It is refused while etcd has a quorum.",
    )
    .option("--from <file-or-url>", "a snapshot's file or s3:// URL (default: the latest in the bucket of etcd_backup)")
    .option("--identity <file>", "the age key that decrypts the snapshot")
    .option("--skip-hash-check", "take a copy of etcd's database, which has no checksum")
    .option("--confirm <name>", "the cluster's name, in place of typing it")
    .action((env: string, options: RestoreOptions) => runRestore(env, options));
}
