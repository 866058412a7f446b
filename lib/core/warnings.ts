const printed = new Set<string>();

/** Prints each warning once, with all the files that it applies to. Warnings that more files share come first. */
export function printWarnings(environments: readonly { readonly warnings: readonly string[] }[]): void {
  const sources = new Map<string, Set<string>>();
  for (const line of environments.flatMap(({ warnings }) => warnings)) {
    printed.add(line);
    const [source = "", ...rest] = line.split(": ");
    const message = rest.join(": ");
    sources.set(message, (sources.get(message) ?? new Set<string>()).add(source));
  }
  for (const [message, files] of [...sources].sort(([, a], [, b]) => b.size - a.size)) {
    const named = [...files].join(", ");
    console.error(files.size > 1 ? `warning: ${message}\n  in ${named}` : `warning: ${named}: ${message}`);
  }
}

/** Prints the warnings that the program has not printed itself. */
export function printNewWarnings(warnings: readonly string[]): void {
  printWarnings([{ warnings: warnings.filter((line) => !printed.has(line)) }]);
}
