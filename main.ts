import { App } from "cdktf";
import { createStack, loadEnvironments, printWarnings, runReportingErrors } from "./lib";

runReportingErrors(async () => {
  const environments = await loadEnvironments();
  printWarnings(environments);
  const app = new App({ stackTraces: false });
  for (const environment of environments) createStack(app, environment);
  app.synth();
});
