import { lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import { environmentFiles, stackNameOf } from "../../config/files";
import { InputError } from "../../core/problems";
import { shellWord } from "../../core/shell";
import { notWritten } from "../files";
import { ownSource, PACKAGE_ROOT, projectPackage, readPackage, type PackageFile } from "./package";
import { json, TEMPLATES } from "./templates";

export interface InitOptions {
  readonly platform: string;
  readonly package?: string;
  readonly terrain?: boolean;
}

/** The files that `git init` or `npm install` may have left in the folder. Existing ones are kept. */
const MAY_EXIST = ["package.json", ".gitignore", "tsconfig.json"];

function exists(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}

function writeAll(dir: string, files: readonly [string, string][]): void {
  const made: string[] = [];
  try {
    for (const [name, text] of files) {
      const folder = mkdirSync(dirname(join(dir, name)), { recursive: true });
      if (folder) made.push(folder);
      // The file is recorded for cleanup before its text is written, because a full disk can interrupt the write.
      writeFileSync(join(dir, name), "", { flag: "wx" });
      made.push(join(dir, name));
      writeFileSync(join(dir, name), text);
    }
  } catch (error) {
    for (const path of made) rmSync(path, { recursive: true, force: true });
    throw notWritten(dir, error);
  }
}

/** Returns the npm command, if one is needed, that adds the missing entries to an existing package.json. */
function packageCommands(kept: PackageFile, wanted: PackageFile): string[] {
  const installed = { ...kept.dependencies, ...kept.devDependencies };
  const settings = (["scripts", "dependencies", "devDependencies", "overrides"] as const).flatMap((section) =>
    Object.entries(wanted[section] ?? {})
      .filter(([name, value]) => {
        const present = section === "scripts" || section === "overrides" ? kept[section]?.[name] : installed[name];
        // An alias takes the place of the package of that name.
        if (value.startsWith("npm:")) return present !== value;
        // `npm init` writes a test script that only fails.
        return present === undefined || present.includes("no test specified");
      })
      .map(([name, value]) => shellWord(`${section}.${name}=${value}`)),
  );
  return settings.length > 0 ? [`npm pkg set ${settings.join(" ")}`] : [];
}

/** Returns the text of an example and of the files that it extends, by path. */
function example(file: string): Record<string, string> {
  const text = readFileSync(join(PACKAGE_ROOT, file), "utf8");
  const shared = JSON.parse(/^extends\s*=\s*(\[.*\])/m.exec(text)?.[1] ?? "[]") as string[];
  return Object.assign({ [file]: text }, ...shared.map((path) => example(posix.join(posix.dirname(file), path))));
}

export function runInit(dir: string, { platform, package: given, terrain }: InitOptions): void {
  // The choices are the shipped examples, as loading the platforms needs peer dependencies that may not be installed yet.
  const examples = environmentFiles(join(PACKAGE_ROOT, "envs")).map(stackNameOf);
  if (!examples.includes(platform)) throw new InputError([`--platform ${platform}: use one of ${examples.join(", ")}`]);
  const source = given ?? ownSource(resolve(dir));
  const environment = `envs/${platform}.tfvars`;
  const files = Object.entries({
    "package.json": json(projectPackage(source, terrain)),
    ...TEMPLATES,
    ...example(environment),
  });
  const present = files.map(([name]) => name).filter((name) => exists(join(dir, name)));
  const inTheWay = present.filter((name) => !MAY_EXIST.includes(name));
  if (inTheWay.length > 0) {
    throw new InputError(inTheWay.map((name) => `${join(dir, name)}: exists; move it, or choose another folder`));
  }
  const fixes = present.includes("package.json")
    ? packageCommands(readPackage(dir), projectPackage(source, terrain))
    : [];
  writeAll(
    dir,
    files.filter(([name]) => !present.includes(name)),
  );

  for (const [name] of files) console.log(`${present.includes(name) ? "Kept " : "Wrote"} ${join(dir, name)}`);
  if (present.includes(".gitignore")) {
    console.error(`warning: .gitignore was kept, and state must stay out of git; add:\n${TEMPLATES[".gitignore"]}`);
  }
  if (source.includes("file:")) {
    console.error(`warning: ${source} is on this machine only; for CI, commit it or put a git URL in package.json`);
  }
  const steps = [`cd ${shellWord(dir)}`, ...fixes, "npm install", "npm run synth", "npm test"];
  console.log(
    `\nEdit ${environment}, then:\n\n${[...steps, `npx ${terrain ? "cdktn" : "cdktf"} deploy ${platform}`].map((step) => `  ${step}`).join("\n")}`,
  );
}
