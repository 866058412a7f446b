export function compileLazily(source: string, file: string): { code: string };
