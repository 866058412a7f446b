import { dataSource } from "./block";

export interface ExternalArguments {
  /** The command to run. It must print a JSON object of strings, which becomes `result`. */
  readonly program: readonly string[];
  readonly query?: Readonly<Record<string, string>>;
}

export class DataExternal extends dataSource<ExternalArguments>("external", "external") {}
