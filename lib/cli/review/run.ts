import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { InputError } from "../../core/problems";
import { DEFAULT_PRICES_FILE, type PricesFileOptions } from "../arguments";
import { readPrices } from "../prices/list";
import { print } from "../print";
import { reviewPlan } from "./index";
import { HOW_TO_MAKE_ONE } from "./plan";

/** Decodes UTF-8, or the UTF-16 that Windows PowerShell's `>` writes. The decoder drops a byte order mark. */
function decode(bytes: Buffer): string {
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
}

function whyNotJson(text: string): string {
  if (text.startsWith("PK")) return "is a binary plan file";
  if (text.trim() === "") return "is empty";
  if (/^\s*\{\s*"@level"/.test(text)) return "is the log that `plan -json` prints";
  return /^\s*\{/.test(text) ? "is cut short, or has other text mixed into its JSON" : "is not JSON";
}

/** Reads JSON from a file, or from standard input for `-`. The returned `source` names the input in messages. */
async function readPlan(file: string): Promise<{ json: unknown; source: string }> {
  const source = file === "-" ? "standard input" : file;
  const bytes = await (file === "-" ? buffer(process.stdin) : readFile(file)).catch((error: NodeJS.ErrnoException) => {
    throw new InputError([`${source}: cannot be read (${error.code}); ${HOW_TO_MAKE_ONE}`]);
  });
  const text = decode(bytes);
  try {
    return { json: JSON.parse(text), source };
  } catch {
    // The parser's message is not shown, because it quotes the plan, which holds secrets.
    throw new InputError([`${source}: ${whyNotJson(text)}; ${HOW_TO_MAKE_ONE}`]);
  }
}

export async function runReview(file: string, { pricesFile }: PricesFileOptions = {}): Promise<void> {
  const prices = readPrices(pricesFile ?? DEFAULT_PRICES_FILE);
  if (pricesFile !== undefined && !prices)
    throw new InputError([`${pricesFile}: does not exist; write it with clusters prices`]);
  const { json, source } = await readPlan(file);
  const { markdown, exitCode } = reviewPlan(json, source, prices);
  print(markdown);
  process.exitCode = exitCode;
}
