import { readFileSync } from "node:fs";
import { join } from "node:path";
import { must, run } from "../process";

/** A certificate and its key, as PEM. They are also on disk, as `<name>.crt` and `<name>.key`. */
export interface KeyPair {
  cert: string;
  key: string;
}

async function create(dir: string, name: string, args: string[]): Promise<KeyPair> {
  const request = "req -x509 -config /dev/null -days 365 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(" ");
  await must(run("openssl", [...request, "-out", `${name}.crt`, "-keyout", `${name}.key`, ...args], { cwd: dir }));
  const read = (extension: string) => readFileSync(join(dir, `${name}.${extension}`), "utf8");
  return { cert: read("crt"), key: read("key") };
}

const SIGNED = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"];

export const createAuthority = (dir: string) =>
  create(dir, "ca", ["-subj", "/CN=kubernetes", "-addext", "basicConstraints=critical,CA:TRUE"]);

export const issueServer = (dir: string) =>
  create(dir, "server", [...SIGNED, "-subj", "/CN=kube-apiserver", "-addext", "subjectAltName=IP:127.0.0.1"]);

export const issueAdmin = (dir: string) => create(dir, "admin", [...SIGNED, "-subj", "/O=system:masters/CN=admin"]);
