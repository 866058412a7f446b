import { EBSClient } from "@aws-sdk/client-ebs";
import type { EC2Client } from "@aws-sdk/client-ec2";
import { basename } from "node:path";
import { InputError } from "../../core/problems";
import { importedImageName, officialImageName, prefersImported, SIDERO_ACCOUNT } from "../../modules/aws/rules/images";
import { OFFICIAL_IMAGE_GIB } from "../../modules/aws/rules/volumes";
import type { ClusterSpec } from "../../spec/cluster";
import { clientConfig, connect, explained, targetIn } from "../aws";
import { loadEnvironment } from "../environment";
import { checkAccount } from "../sweep/cluster";
import { findImage } from "./ec2";
import { httpUrl } from "./http";
import { importImage, type Importer } from "./import";
import { describeImage, neededImages, type Need } from "./needs";
import { factorySource, givenSource, type Source } from "./source";

export interface ImportOptions {
  readonly factory: string;
  readonly from?: string;
  readonly for?: string;
  readonly parallel: number;
  readonly retries: number;
  readonly envs?: string;
}

const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

function chosen(needs: Need[], user: string | undefined): Need[] {
  if (user === undefined || needs.length === 0) return needs;
  const used = needs.filter(({ users }) => users.includes(user));
  if (used.length > 0) return used;
  const all = needs.flatMap(({ users }) => users).join(", ");
  throw new InputError([`--for ${user}: no node or pool of this name needs an image; use one of ${all}`]);
}

async function withoutOfficial(ec2: EC2Client, region: string, needs: Need[]): Promise<Need[]> {
  const lacking: Need[] = [];
  for (const need of needs) {
    const keepsImport =
      prefersImported(need) &&
      (need.smallestRootVolumeGiB < OFFICIAL_IMAGE_GIB || (await findImage(ec2, "self", importedImageName(need))));
    const name = !keepsImport && officialImageName(need, region);
    const official = name && (await findImage(ec2, SIDERO_ACCOUNT, name));
    if (official) console.log(`${describeImage(need)}: Sidero publishes it as ${official.ImageId}`);
    else lacking.push(need);
  }
  return lacking;
}

/** Validates `--from`. `needs` includes imported images, or a rerun would register the same file as another image. */
function checkGiven({ name }: Source, needs: Need[]): void {
  if (needs.length > 1) {
    throw new InputError([
      `--from gives one image, but the environment needs ${needs.length}; say which it is`,
      ...needs.map((need) => `--for ${need.users[0]}: ${describeImage(need)}`),
    ]);
  }
  const named = /a(?:md|rm)64/.exec(basename(name))?.[0];
  const [need] = needs;
  if (need && named && named !== need.architecture) {
    throw new InputError([`${name}: is named for ${named}, but ${need.users[0]} needs ${need.architecture}`]);
  }
}

async function importedId(ec2: EC2Client, need: Need): Promise<string | undefined> {
  const found = await findImage(ec2, "self", importedImageName(need));
  if (!found || found.State === "available") return found?.ImageId;
  throw new InputError([`${found.ImageId}: has the image's name but is ${found.State}; wait for it, or deregister it`]);
}

/** Runs `work` until it ends or is interrupted. The listeners stay, because npm forwards a Ctrl-C a second time. */
async function interruptible(stop: AbortController, work: () => Promise<string>): Promise<string> {
  const interrupt = (): void => stop.abort();
  for (const name of INTERRUPTS) process.on(name, interrupt);
  try {
    const result = await work();
    stop.signal.throwIfAborted();
    return result;
  } catch (error) {
    throw stop.signal.aborted ? new InputError(["interrupted; run this again to import what is missing"]) : error;
  } finally {
    for (const name of INTERRUPTS) process.off(name, interrupt);
  }
}

export async function runImport(env: string, options: ImportOptions): Promise<void> {
  const factory = httpUrl("--factory", options.factory);
  const given = options.from === undefined ? undefined : givenSource(options.from);
  const environment = await loadEnvironment(env, options.envs);
  const spec: ClusterSpec = environment.spec;
  if (!spec.aws || !spec.talos || spec.images.length === 0) {
    throw new InputError([
      `${env}: platform "${environment.platform}" boots no Talos AMI, so there is nothing to import`,
    ]);
  }
  const needs = chosen(neededImages(spec, spec.talos.talosVersion), options.for);
  if (needs.length === 0) return console.log("Every node and pool has a talos_ami, so there is nothing to import.");

  const { region } = spec.aws;
  const target = targetIn(spec.aws, spec.identity);
  const aws = connect(target);
  const { ec2 } = aws;
  const requestHandler = {
    connectionTimeout: 30_000,
    socketTimeout: 60_000,
    httpsAgent: { maxSockets: options.parallel },
  };
  const ebs = new EBSClient({ ...clientConfig(target), requestHandler });
  const stop = new AbortController();
  const importer: Importer = {
    ec2,
    ebs,
    accountId: target.accountId,
    tags: spec.identity.tags ?? {},
    parallel: options.parallel,
    retries: options.retries,
    signal: stop.signal,
    warn: (line) => console.error(`warning: ${line}`),
  };
  try {
    await checkAccount(aws, target);
    const lacking = await withoutOfficial(ec2, region, needs);
    if (given) checkGiven(given, lacking);
    for (const need of lacking) {
      const say = (text: string): void => console.log(`${describeImage(need)}: ${text}`);
      const existing = await importedId(ec2, need);
      if (existing) {
        say(`already imported as ${existing}`);
        continue;
      }
      const source = given ?? (await factorySource(factory, need, importer));
      say(`importing ${source.name} into ${region}`);
      say(`imported as ${await interruptible(stop, () => importImage(importer, need, source))}`);
    }
  } catch (error) {
    throw explained(error, target);
  } finally {
    // Aborting closes any download that a failure left open.
    stop.abort();
    for (const client of [ebs, ec2]) client.destroy();
  }
}
