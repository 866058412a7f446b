import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { parse, stringify } from "yaml";
import { z } from "zod";
import { freePort } from "../process";
import { sha256 } from "./talosctl";

const texts = z.array(z.string());

/** The keys are in the order that the Factory writes them, and parsing puts a schematic's keys in that order. */
const SCHEMATIC = z.strictObject({
  overlay: z.strictObject({ image: z.string(), name: z.string(), options: z.looseObject({}).optional() }).optional(),
  customization: z
    .strictObject({
      extraKernelArgs: texts.optional(),
      meta: z.array(z.strictObject({ key: z.number(), value: z.string() })).optional(),
      systemExtensions: z.strictObject({ officialExtensions: texts.optional() }).optional(),
      bootloader: z.string().optional(),
      secureboot: z.strictObject({ includeWellKnownCertificates: z.boolean().optional() }).optional(),
    })
    .default({}),
});

function withoutEmpty(object: object): object {
  const entries = Object.entries(object).map(([key, value]) => [
    key,
    typeof value === "object" && !Array.isArray(value) ? withoutEmpty(value) : value,
  ]);
  return Object.fromEntries(
    entries.filter(([, value]) => (typeof value === "object" ? Object.keys(value).length : value)),
  );
}

/** The Factory serializes a schematic afresh, and the id is the hash of that text. */
export function canonicalSchematic(yaml: string) {
  const { overlay, customization } = SCHEMATIC.parse(parse(yaml) ?? {});
  const schematic = stringify(
    { overlay, customization: withoutEmpty(customization) },
    { indent: 4, lineWidth: 0, singleQuote: true },
  );
  return { id: sha256(schematic), schematic };
}

export const OFFICIAL_AMI_EXTENSIONS = ["siderolabs/ecr-credential-provider"];

export const schematicOf = (extensions: string[], extraKernelArgs: string[] = []) =>
  canonicalSchematic(
    stringify({ customization: { extraKernelArgs, systemExtensions: { officialExtensions: extensions.toSorted() } } }),
  ).id;

/** The Image Factory's `POST /schematics`, on loopback. */
export class SchematicFactory {
  private readonly port = freePort();
  /** The extensions of each schematic that it knows, by id. Sidero has posted those of its own images. */
  private readonly known = new Map([
    [schematicOf([]), [] as string[]],
    [schematicOf(OFFICIAL_AMI_EXTENSIONS), OFFICIAL_AMI_EXTENSIONS],
  ]);
  readonly url = `http://127.0.0.1:${this.port}`;
  private readonly server = createServer(async (request, response) => {
    if (`${request.method} ${request.url}` !== "POST /schematics") return response.writeHead(404).end();
    try {
      const answer = JSON.stringify(this.register(await text(request)));
      return response.writeHead(201, { "content-type": "application/json" }).end(answer);
    } catch (error) {
      return response.writeHead(400).end(`${(error as Error).message}\n`);
    }
  });

  register(yaml: string) {
    const answer = canonicalSchematic(yaml);
    this.known.set(answer.id, parse(answer.schematic).customization.systemExtensions?.officialExtensions ?? []);
    return answer;
  }

  /** Undefined for a schematic that nobody has posted. */
  extensionsOf(id = "") {
    return this.known.get(id);
  }

  async start() {
    if (!this.server.listening) await once(this.server.listen(this.port, "127.0.0.1"), "listening");
  }

  stop() {
    this.server.close().closeAllConnections();
  }
}
