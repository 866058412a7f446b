import { spawn, spawnSync, type ChildProcess } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { constants, networkInterfaces, tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { CHECKOUT, toolsDir } from "./tools";

const MARKER = "RIG_ISOLATED";

/** True in a process that `isolate` started: its environment is scrubbed and its only network is loopback. */
export function isIsolated() {
  const addresses = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  return process.env[MARKER] === "1" && addresses.every((address) => address.internal);
}

export function assertIsolated() {
  if (isIsolated()) return;
  throw new Error("The rig runs only in its own network namespace. Use `npm run test:e2e` or `npm run rehearse`.");
}

/** Built from nothing, so that no profile, kubeconfig, token or proxy of the contributor's gets in. */
function scrubbedEnvironment(scratch: string): NodeJS.ProcessEnv {
  const { PATH, CI, UPSTREAM_DIR, CHARTS_DIR, PROGRAMS_DIR, PROPERTY_RUNS, PROPERTY_SEED } = process.env;
  return {
    [MARKER]: "1",
    PATH: [join(toolsDir(), "bin"), dirname(process.execPath), PATH, "/usr/sbin", "/sbin"].join(delimiter),
    HOME: scratch,
    TMPDIR: scratch,
    LANG: "C.UTF-8",
    CI,
    PROPERTY_RUNS,
    PROPERTY_SEED,
    TOOLS_DIR: toolsDir(),
    UPSTREAM_DIR: UPSTREAM_DIR && resolve(UPSTREAM_DIR),
    CHARTS_DIR: CHARTS_DIR && resolve(CHARTS_DIR),
    PROGRAMS_DIR: PROGRAMS_DIR && resolve(PROGRAMS_DIR),
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
    CHECKPOINT_DISABLE: "1",
    DISABLE_VERSION_CHECK: "1",
  };
}

/** The namespace's own /etc/hosts. */
export const hostsFile = () => join(process.env.HOME!, "hosts");

const SET_UP = [
  "ip link set lo up",
  'echo "127.0.0.1 localhost $(uname -n)" >"$HOME/hosts"',
  'mount --bind "$HOME/hosts" /etc/hosts',
].join(" && ");

/**
 * The arguments of `setpriv` that put a command in new network and PID namespaces. The kernel ends every process in a
 * PID namespace with its first one, which ends with `unshare`, which ends with us.
 */
const inNamespace = (command: string[]) => [
  ...["--pdeathsig", "KILL", "unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"],
  ...(process.getuid?.() === 0 ? [] : ["--map-root-user"]),
  ...["sh", "-c", `${SET_UP} && "$@"; exit $?`, "sh", ...command],
];

export function assertCanIsolate() {
  const scratch = mkdtempSync(join(tmpdir(), "rig-"));
  const probe = spawnSync("setpriv", inNamespace(["true"]), { env: scrubbedEnvironment(scratch), encoding: "utf8" });
  rmSync(scratch, { recursive: true });
  if (probe.status === 0) return;
  throw new Error(
    "The rig needs Linux with util-linux and iproute2, and root or unprivileged user namespaces: " +
      (probe.error?.message ?? probe.stderr.trim()),
  );
}

const running = new Set<ChildProcess>();
let interruptedBy: NodeJS.Signals | undefined;

function interrupt(signal: NodeJS.Signals) {
  interruptedBy = signal;
  for (const child of running) child.kill("SIGKILL");
}

export interface Job {
  /** Gets the job's own temporary folder. */
  command: (scratch: string) => string[];
  onOutput: (text: string) => void;
  /** The last chance to read from that folder. */
  onExit?: (scratch: string) => void;
}

/** Runs a command in a namespace of its own and gives its exit code. Its processes and files go with it. */
export async function isolate(job: Job): Promise<number> {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.off(signal, interrupt).on(signal, interrupt);
  if (interruptedBy) return 128 + constants.signals[interruptedBy];

  const scratch = mkdtempSync(join(tmpdir(), "rig-"));
  const child = spawn("setpriv", inNamespace(job.command(scratch)), {
    cwd: CHECKOUT,
    env: scrubbedEnvironment(scratch),
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  running.add(child);
  try {
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", job.onOutput);
    const code = await new Promise<number | null>((done, fail) => child.on("close", done).on("error", fail));
    job.onExit?.(scratch);
    return interruptedBy ? 128 + constants.signals[interruptedBy] : (code ?? 1);
  } finally {
    running.delete(child);
    rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
  }
}
