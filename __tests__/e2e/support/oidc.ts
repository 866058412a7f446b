import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { createAuthority, issueServer } from "../rig/kubernetes/pki";
import { freePort } from "../rig/process";

/** An OpenID Connect provider on loopback, which programs that start later trust. */
export async function startOidcProvider() {
  const url = `https://127.0.0.1:${freePort()}/realms/main`;
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const documents: Record<string, object> = {
    "openid-configuration": { issuer: url, jwks_uri: `${url}/keys`, id_token_signing_alg_values_supported: ["RS256"] },
    keys: { keys: [{ ...publicKey.export({ format: "jwk" }), kid: "one", use: "sig", alg: "RS256" }] },
  };
  const authority = await createAuthority();
  writeFileSync((process.env.SSL_CERT_FILE = join(process.env.HOME!, "oidc-authority.pem")), authority.cert);
  const server = createServer(await issueServer(authority, ["127.0.0.1"]), ({ url: path }, response) =>
    response.setHeader("content-type", "application/json").end(JSON.stringify(documents[path!.split("/").at(-1)!])),
  );
  await once(server.listen(Number(new URL(url).port), "127.0.0.1"), "listening");
  return {
    url,
    token(claims: object) {
      const payload = { iss: url, sub: "1", exp: Math.floor(Date.now() / 1000) + 3600, ...claims };
      const parts = [{ alg: "RS256", kid: "one" }, payload].map((part) =>
        Buffer.from(JSON.stringify(part)).toString("base64url"),
      );
      return `${parts.join(".")}.${sign("sha256", Buffer.from(parts.join(".")), privateKey).toString("base64url")}`;
    },
    stop: () => server.close().closeAllConnections(),
  };
}
