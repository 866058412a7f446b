/** A recording `omnictl`. It knows the commands and flags of the real one that are listed here, and refuses all others. */
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { parseArgs, type ParseArgsOptionsConfig } from "node:util";
import type { Moto } from "../aws/moto";
import type { Kubernetes } from "../kubernetes/kubernetes";
import { freePort } from "../process";
import { mapValues, type Values } from "../stand-in/values";
import { matches, readClasses, readTemplate, type Labels } from "./files";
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

const get = (all: (omni: Omni) => Record<string, Labels>): Command => [
  { selector: text, output: text },
  0,
  (omni, { selector, output }) => {
    if (output !== "jsonpath={.metadata.id}") throw new Error(`rig: cannot print ${output}`);
    const found = Object.entries(all(omni)).filter(([, labels]) => !selector || matches(selector, labels));
    return found.map(([id]) => `${id}\n`).join("");
  },
];

const COMMANDS: Record<string, Command> = {
  "get clusters": get((omni) => omni.clusters),
  "get machinestatus": get((omni) => mapValues(omni.machines, (machine) => omni.labelsOf(machine))),
  apply: [{ file: text }, 0, (omni, { file }, _, cwd) => Object.assign(omni.classes, readClasses(read(cwd, file)))],
  "cluster template validate": [
    { file: text },
    0,
    (omni, { file }, _, cwd) => {
      const template = readTemplate(read(cwd, file));
      return Promise.all(template.sets.map((set) => omni.configOf(template, set)));
    },
  ],
  "cluster template sync": [{ file: text }, 0, (omni, { file }, _, cwd) => omni.sync(readTemplate(read(cwd, file)))],
  kubeconfig: [
    { cluster: text, "service-account": flag, user: text, ttl: text, merge: text },
    1,
    (omni, flags, [path], cwd) => {
      if (!flags["service-account"] || !flags.user) throw new Error("rig: this kubeconfig would need a browser");
      writeFileSync(resolve(cwd, path!), omni.kubeconfig(flags.cluster), { flag: "wx" });
    },
  ],
  "cluster delete": [
    { "destroy-disconnected-machines": flag },
    1,
    (omni, flags, [name]) => omni.deleteCluster(name!, flags["destroy-disconnected-machines"]),
  ],
  "delete machineset": [{}, 1, (omni, _, [id]) => omni.deleteSet(id!)],
  "delete machineclass": [{}, 1, (omni, _, [id]) => omni.deleteClass(id!)],
  "delete link": [{}, 1, (omni, _, [id]) => Reflect.deleteProperty(omni.machines, id!)],
};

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

    const name = Object.keys(COMMANDS).find((known) => line.startsWith(`${known} `));
    if (!name) throw new Error(`unknown command "${line}"`);
    const [options, count, act] = COMMANDS[name]!;
    const { values, positionals } = parseArgs({
      args: args.slice(name.split(" ").length),
      options,
      allowPositionals: true,
    });
    if (positionals.length !== count) throw new Error(`accepts ${count} arg(s), received ${positionals.length}`);
    const printed = await act(this.omni, values, positionals, cwd);
    return typeof printed === "string" ? printed : "";
  }
}
