/**
 * A recording `omnictl`, which answers from the emulated Omni. It knows the commands and flags that are listed here, and
 * refuses all others. The real one, if PROGRAMS_DIR has it, parses each command line first.
 */
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { parseArgs, type ParseArgsOptionsConfig } from "node:util";
import type { Moto } from "../aws/moto";
import type { Kubernetes } from "../kubernetes/kubernetes";
import { freePort } from "../process";
import { findProgram } from "../programs";
import type { Values } from "../stand-in/values";
import { matches, readClasses, readTemplate, type Labels } from "./files";
import { parseWithReal, validateTemplate } from "./offline";
import { JOIN_CONFIG, Omni } from "./omni";

const SERVICE_ACCOUNT_KEY = "rig-service-account-key";

export interface OmnictlCall {
  /** The arguments, joined with spaces. */
  line: string;
  endpoint?: string;
  /** The Name tags of the machines that were running. */
  running: string[];
}

const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;

/** Each command's flags, its number of arguments, and what it does. It gives what is printed. */
type Command = [ParseArgsOptionsConfig, number, (omni: Omni, flags: Values, args: string[], cwd: string) => unknown];

const read = (cwd: string, file: string) => readFileSync(resolve(cwd, file), "utf8");

interface Resource {
  metadata: { id: string; labels: Labels };
  spec?: object;
}

/** omnictl prints each result of a JSONPath on a line of its own, and fails on a key that is missing. */
function jsonpath(output: string, resource: Resource) {
  if (!/^jsonpath=(\{(\.\w+)+\})+$/.test(output)) throw new Error(`rig: cannot print ${output}`);
  const step = (value: Values, key: string) => {
    if (value[key] === undefined) throw new Error(`error finding result for jsonpath: ${key} is not found`);
    return value[key];
  };
  return [...output.matchAll(/\{\.(.+?)\}/g)].map(([, path]) => `${path!.split(".").reduce(step, resource)}\n`);
}

const get = (all: (omni: Omni) => Resource[]): Command => [
  { selector: text, output: text },
  0,
  (omni, { selector, output }) =>
    all(omni)
      .filter(({ metadata }) => !selector || matches(selector, metadata.labels))
      .flatMap((resource) => jsonpath(output, resource))
      .join(""),
];

const COMMANDS: Record<string, Command> = {
  "get clusters": get((omni) => Object.entries(omni.clusters).map(([id, labels]) => ({ metadata: { id, labels } }))),
  "get machinestatus": get((omni) =>
    Object.entries(omni.machines).map(([instanceid, machine]) => ({
      metadata: { id: machine.uuid, labels: omni.labelsOf(machine) },
      spec: { platformmetadata: { instanceid } },
    })),
  ),
  apply: [{ file: text }, 0, (omni, { file }, _, cwd) => Object.assign(omni.classes, readClasses(read(cwd, file)))],
  "cluster template validate": [{ file: text }, 0, (_, { file }, __, cwd) => validateTemplate(resolve(cwd, file))],
  "cluster template sync": [{ file: text }, 0, (omni, { file }, _, cwd) => omni.sync(readTemplate(read(cwd, file)))],
  kubeconfig: [
    { cluster: text, "service-account": flag, user: text, ttl: text, merge: text },
    1,
    (omni, flags, [path], cwd) => {
      if (!flags["service-account"] || !flags.user) throw new Error("rig: this kubeconfig would need a browser");
      writeFileSync(resolve(cwd, path!), omni.kubeconfig(flags.cluster), { flag: "wx" });
    },
  ],
  talosconfig: [
    { cluster: text, merge: text },
    1,
    (_, { cluster }, [path], cwd) => writeFileSync(resolve(cwd, path!), `context: ${cluster}\n`, { flag: "wx" }),
  ],
  "cluster delete": [
    { "destroy-disconnected-machines": flag },
    1,
    (omni, flags, [name]) => omni.deleteCluster(name!, flags["destroy-disconnected-machines"]),
  ],
  "delete machineset": [{}, 1, (omni, _, [id]) => omni.deleteSet(id!)],
  "delete machineclass": [{}, 1, (omni, _, [id]) => omni.deleteClass(id!)],
  "delete link": [{}, 1, (omni, _, [id]) => omni.deleteLink(id!)],
};

/** Gives what a command line does, or throws if omnictl would refuse it. */
export function parseCommand(args: string[]) {
  const line = args.join(" ");
  const name = Object.keys(COMMANDS).find((known) => `${line} `.startsWith(`${known} `));
  if (!name) throw new Error(`unknown command "${line}"`);
  const [options, count, act] = COMMANDS[name]!;
  const { values, positionals } = parseArgs({
    args: args.slice(name.split(" ").length),
    options,
    allowPositionals: true,
  });
  if (positionals.length !== count) throw new Error(`accepts ${count} arg(s), received ${positionals.length}`);
  return (omni: Omni, cwd: string) => act(omni, values, positionals, cwd);
}

/** The program on PATH. It passes its call on to the rig. */
const client = (port: number) => `#!${process.execPath}
const { OMNI_ENDPOINT: endpoint, OMNI_SERVICE_ACCOUNT_KEY: key } = process.env;
const call = { args: process.argv.slice(2), cwd: process.cwd(), endpoint, key };
require("node:http").request({ host: "127.0.0.1", port: ${port}, method: "POST", agent: false }, (reply) => {
  process.exitCode = reply.statusCode === 200 ? 0 : 1;
  reply.pipe(process.exitCode ? process.stderr : process.stdout);
}).end(JSON.stringify(call));
`;

export class Omnictl {
  readonly omni: Omni;
  /** Every call so far, in order. */
  readonly calls: OmnictlCall[] = [];
  /** Calls that match this fail. */
  failing?: RegExp;
  readonly bin: string;
  private readonly parsed = new Set<string>();
  private readonly server = createServer(async (incoming, outgoing) => {
    try {
      outgoing.end(await this.run((await json(incoming)) as Values));
    } catch (error) {
      outgoing.writeHead(400).end(`Error: ${(error as Error).message}\n`);
    }
  });

  constructor(scratch: string, moto: Moto, kubernetes: Kubernetes) {
    this.bin = join(scratch, "omni");
    this.omni = new Omni(moto, kubernetes, (pem) => writeFileSync(this.env.SSL_CERT_FILE, pem));
  }

  get env() {
    return {
      PATH: [this.bin, process.env.PATH].join(delimiter),
      SSL_CERT_FILE: join(this.bin, "ca.crt"),
      OMNI_SERVICE_ACCOUNT_KEY: SERVICE_ACCOUNT_KEY,
      TF_VAR_omni_join_config: JOIN_CONFIG,
    };
  }

  async start() {
    const port = freePort();
    mkdirSync(this.bin);
    writeFileSync(join(this.bin, "omnictl"), client(port), { mode: 0o755 });
    await once(this.server.listen(port, "127.0.0.1"), "listening");
  }

  stop() {
    this.server.close().closeAllConnections();
  }

  private async run({ args, cwd, endpoint, key }: Values) {
    await this.omni.reconcile();
    const line = args.join(" ");
    const running = Object.values(this.omni.machines).flatMap(({ connected, tags }) => (connected ? [tags.Name!] : []));
    this.calls.push({ line, endpoint, running: running.sort() });
    if (this.failing?.test(line)) throw new Error("rig: Omni is unavailable");
    if (!endpoint || key !== SERVICE_ACCOUNT_KEY) throw new Error('context "default" has not been configured');

    // A link's id changes nothing for the parser, and there may be hundreds.
    const shape = line.replace(/^(delete link) \S+$/, "$1");
    if (findProgram("omnictl") && !this.parsed.has(shape)) await parseWithReal(args, cwd);
    this.parsed.add(shape);
    const printed = await parseCommand(args)(this.omni, cwd);
    return typeof printed === "string" ? printed : "";
  }
}
