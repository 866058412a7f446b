import { createReadStream } from "node:fs";
import type { TalosImage } from "../../core/aws/images";
import { InputError } from "../../core/problems";
import { schematicYaml } from "../../core/talos/schematic";
import { bareVersion } from "../../core/versions";
import { download, httpUrl, post, shown } from "./http";
import type { Patience } from "./retry";

/** Where an image's bytes come from. */
export interface Source {
  /** Safe to print. */
  readonly name: string;
  readonly read: (patience: Patience) => AsyncGenerator<Uint8Array>;
}

function urlSource(url: URL): Source {
  return { name: shown(url), read: (patience) => download(url, patience) };
}

async function* readFile(path: string, { signal }: Patience): AsyncGenerator<Uint8Array> {
  try {
    yield* createReadStream(path, { signal });
  } catch (error) {
    throw new InputError([`${path}: cannot be read (${(error as NodeJS.ErrnoException).code})`]);
  }
}

export function givenSource(from: string): Source {
  if (/^\w+:\/\//.test(from)) return urlSource(httpUrl("--from", from));
  return { name: from, read: (patience) => readFile(from, patience) };
}

function below(factory: URL, path: string): URL {
  return Object.assign(new URL(factory), { pathname: `${factory.pathname.replace(/\/+$/, "")}/${path}` });
}

/** Registers the schematic. A Factory with logins adds the owner to it, so the id to download is the one it answers. */
export async function factorySource(factory: URL, image: TalosImage, patience: Patience): Promise<Source> {
  const schematics = below(factory, "schematics");
  const answer = await post(schematics, "application/yaml", schematicYaml(image), patience);
  const id = /"id"\s*:\s*"([0-9a-f]{64})"/.exec(answer)?.[1];
  if (!id) throw new InputError([`${shown(schematics)}: answered with no schematic id; check --factory`]);
  return urlSource(below(factory, `image/${id}/v${bareVersion(image.talosVersion)}/aws-${image.architecture}.raw.xz`));
}
