#!/usr/bin/env node
import { Command } from "commander";
import { addCheck } from "./check/command";
import { addCredentials } from "./credentials/command";
import { addDescribe } from "./describe/command";
import { reportError } from "./errors";
import { addEtcd } from "./etcd/command";
import { addImage } from "./image/command";
import { addInit } from "./init/command";
import { addNode } from "./node/command";
import { addPolicy } from "./policy/command";
import { addPrices } from "./prices/command";
import { addReview } from "./review/command";
import { addStatus } from "./status/command";
import { addSweep } from "./sweep/command";
import { addSynth } from "./synth/command";
import { addUpgrade } from "./upgrade/command";

/** Each function adds one subcommand. Imports load at their first use, so a command loads only what it needs. */
const SUBCOMMANDS = [
  addInit,
  addSynth,
  addCheck,
  addDescribe,
  addReview,
  addPrices,
  addPolicy,
  addCredentials,
  addStatus,
  addUpgrade,
  addNode,
  addEtcd,
  addSweep,
  addImage,
];

const program = new Command("clusters")
  .description("Looks after the clusters that cdktf-clusters makes.")
  .showHelpAfterError("Add --help to see the usage.");
for (const add of SUBCOMMANDS) add(program);

// A reader that has seen enough, such as `head`, must not change the exit code or cut a deletion short.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") reportError(error);
});

program.parseAsync().catch(reportError);
