import { createReadStream } from "node:fs";
import { InputError } from "../../core/problems";
import { bareVersion } from "../../core/versions";
import type { TalosImage } from "../../modules/aws/rules/images";
import { schematicYaml, type Schematic } from "../../modules/talos/schematic";
import { download, httpUrl, post, shown } from "./http";
import type { RetryPolicy } from "./retry";

/** The file or URL that a disk image is read from. */
export interface Source {
  /** The path or URL, without any credentials, so that it is safe to print. */
  readonly name: string;
  readonly read: (policy: RetryPolicy) => AsyncGenerator<Uint8Array>;
}

function urlSource(url: URL): Source {
  return { name: shown(url), read: (policy) => download(url, policy) };
}

async function* readFile(path: string, { signal }: RetryPolicy): AsyncGenerator<Uint8Array> {
  try {
    yield* createReadStream(path, { signal });
  } catch (error) {
    throw new InputError([`${path}: cannot be read (${(error as NodeJS.ErrnoException).code})`]);
  }
}

export function givenSource(from: string): Source {
  if (/^\w+:\/\//.test(from)) return urlSource(httpUrl("--from", from));
  return { name: from, read: (policy) => readFile(from, policy) };
}

function below(factory: URL, path: string): URL {
  return Object.assign(new URL(factory), { pathname: `${factory.pathname.replace(/\/+$/, "")}/${path}` });
}

/** Registers a schematic, and returns the id in the response. An Image Factory with authentication adds the owner to it. */
export async function postSchematic(factory: URL, schematic: Schematic, policy: RetryPolicy): Promise<string> {
  const schematics = below(factory, "schematics");
  const answer = await post(schematics, "application/yaml", schematicYaml(schematic), policy);
  const id = /"id"\s*:\s*"([0-9a-f]{64})"/.exec(answer)?.[1];
  if (!id) throw new InputError([`${shown(schematics)}: answered with no schematic id; check --factory`]);
  return id;
}

export async function factorySource(factory: URL, image: TalosImage, policy: RetryPolicy): Promise<Source> {
  const id = await postSchematic(factory, image, policy);
  return urlSource(below(factory, `image/${id}/v${bareVersion(image.talosVersion)}/aws-${image.architecture}.raw.xz`));
}
