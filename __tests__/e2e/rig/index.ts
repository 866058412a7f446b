export type { Image } from "./aws/images";
export { DeployAudit } from "./aws/iam/deploy/audit";
export { inventory } from "./aws/inventory";
export type { AwsRequest, Shim } from "./aws/proxy";
export { readUserData, type UserData } from "./aws/user-data";
export { createExistingVpc } from "./aws/vpc";
export { describeChart } from "./kubernetes/charts";
export { must, run, type Result } from "./process";
export { shippedVariables } from "./project";
export {
  checkNothingLeft,
  checkPlanIsEmpty,
  checkRequestsAreAllowed,
  checkUserData,
  deployPolicies,
  provideAccount,
  provideExistingVpc,
  provideImportedImages,
  unprotectAndDestroy,
} from "./rehearsal";
export { Rig, type Edit, type RigOptions } from "./rig";
export { configDocuments, type TalosCall } from "./talos/cluster";
export { validateConfig } from "./talos/talosctl";
export { until } from "./wait";
export type { Graph, Plan } from "./terraform";
