import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isIP } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { must, run } from "../process";

/** A certificate and its key, as PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

const REQUEST = "req -x509 -config /dev/null -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(" ");
const YEAR = 365;

/** Without an authority the certificate signs itself. */
async function create(authority: KeyPair | undefined, subject: string, extensions: string[], days = YEAR) {
  const cwd = mkdtempSync(join(tmpdir(), "pki-"));
  try {
    if (authority) writeFileSync(join(cwd, "ca"), `${authority.cert}\n${authority.key}`);
    const args = [
      ...[...REQUEST, "-days", String(days), "-subj", subject, "-out", "cert", "-keyout", "key"],
      ...(authority ? ["-CA", "ca", "-CAkey", "ca"] : []),
      ...extensions.flatMap((extension) => ["-addext", extension]),
    ];
    await must(run("openssl", args, { cwd }));
    return { cert: readFileSync(join(cwd, "cert"), "utf8"), key: readFileSync(join(cwd, "key"), "utf8") };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

export const createAuthority = () => create(undefined, "/CN=kubernetes", ["basicConstraints=critical,CA:TRUE"]);

/** `names` are host names and addresses. */
export function issueServer(authority: KeyPair | undefined, names: string[]) {
  const alternatives = [...new Set(names)].map((name) => `${isIP(name) ? "IP" : "DNS"}:${name}`);
  return create(authority, "/CN=server", ["basicConstraints=CA:FALSE", `subjectAltName=${alternatives.join(",")}`]);
}

/** `subject` is as in "/O=system:nodes/CN=system:node:a". */
export const issueClient = (authority: KeyPair, subject: string, days?: number) =>
  create(authority, subject, ["basicConstraints=CA:FALSE", "extendedKeyUsage=clientAuth"], days);

export const issueAdmin = (authority: KeyPair, days?: number) =>
  issueClient(authority, "/O=system:masters/CN=admin", days);
