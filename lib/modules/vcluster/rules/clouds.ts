import { patternRule, type Rule } from "../../../core/problems";
import { architectureOf, instanceTypeRule } from "../../aws/rules/instance-types";
import { regionRule } from "../../aws/rules/regions";

/** The clouds that have official node templates. */

export const CLOUD_NAMES = ["azure", "aws", "gcp"] as const;
export type CloudName = (typeof CLOUD_NAMES)[number];

/** The settings that say where a provider's VMs go, each with the property that the templates read it from. */
export const PLACE_PROPERTIES = {
  location: "location",
  resourceGroup: "resource-group",
  region: "region",
  project: "project",
  zone: "zone",
} as const;
export type PlaceSetting = keyof typeof PLACE_PROPERTIES;

export interface CredentialKey {
  /** The environment variable that the templates' Terraform provider reads. */
  readonly key: string;
  /** A description of the value, for messages. */
  readonly holds: string;
  /** A regular expression for the value, in the syntax that JavaScript and Terraform share. */
  readonly pattern: string;
}

export interface Cloud {
  readonly title: string;
  readonly required: Readonly<Partial<Record<PlaceSetting, Rule<string>>>>;
  readonly optional?: Readonly<Partial<Record<PlaceSetting, Rule<string>>>>;
  /** The range of the network that each tenant gets. */
  readonly vpcCidr: string;
  readonly credentials: readonly CredentialKey[];
  /** Further environment variables for the templates, which go into the credentials' Secret. */
  readonly environment?: Readonly<Record<string, string>>;
  readonly typeRule: Rule<string>;
  isArm(type: string): boolean;
}

const GUID = "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$";
const ONE_WORD = "^\\S+$";

export const subscriptionIdRule = patternRule(new RegExp(GUID), "not a subscription id; `az account show` prints it");

export const azureLocationRule = patternRule(
  /^[a-z][a-z0-9]+$/,
  'not an Azure location; write its name in lower case with no spaces, as in "eastus"',
);

export const resourceGroupRule = patternRule(
  /^[\w.()-]{0,89}[\w()-]$/,
  "use up to 90 letters, digits, hyphens, underscores, brackets and dots, with no dot at the end",
);

export const CLOUDS: Readonly<Record<CloudName, Cloud>> = {
  azure: {
    title: "Azure",
    required: { location: azureLocationRule, resourceGroup: resourceGroupRule },
    vpcCidr: "10.5.0.0/16",
    credentials: [
      { key: "ARM_CLIENT_ID", holds: "the service principal's application id, a GUID", pattern: GUID },
      { key: "ARM_CLIENT_SECRET", holds: "the service principal's secret", pattern: ONE_WORD },
      { key: "ARM_SUBSCRIPTION_ID", holds: "the subscription's id, a GUID", pattern: GUID },
      { key: "ARM_TENANT_ID", holds: "the Entra tenant's id, a GUID", pattern: GUID },
    ],
    // By default azurerm registers dozens of resource providers, which a role in one resource group may not do.
    environment: { ARM_RESOURCE_PROVIDER_REGISTRATIONS: "none" },
    typeRule: patternRule(/^Standard_[A-Z][\w-]+$/, "not an Azure VM size; write one such as Standard_D2s_v5"),
    // An Arm size has a p among the letters after the number of vCPUs.
    isArm: (type) => /^Standard_[A-Z]+[\d-]+[a-z]*p/.test(type),
  },
  aws: {
    title: "AWS",
    required: { region: regionRule },
    vpcCidr: "10.0.0.0/16",
    credentials: [
      { key: "AWS_ACCESS_KEY_ID", holds: "an IAM user's access key id, which begins with AKIA", pattern: "^AKIA\\w+$" },
      { key: "AWS_SECRET_ACCESS_KEY", holds: "that key's secret", pattern: ONE_WORD },
    ],
    typeRule: instanceTypeRule,
    isArm: (type) => architectureOf(type) === "arm64",
  },
  gcp: {
    title: "GCP",
    required: {
      project: patternRule(/^[a-z][a-z0-9-]{4,28}[a-z0-9]$/, "not a project id; `gcloud projects list` prints them"),
      region: patternRule(/^[a-z]+-[a-z]+\d+$/, "not a GCP region; write one such as europe-west1"),
    },
    optional: { zone: patternRule(/^[a-z]+-[a-z]+\d+-[a-z]$/, "not a GCP zone; write one such as europe-west1-b") },
    vpcCidr: "10.10.0.0/16",
    credentials: [
      { key: "GOOGLE_CREDENTIALS", holds: "the JSON in a service account's key file", pattern: "^\\{[\\s\\S]+\\}$" },
    ],
    typeRule: patternRule(/^[a-z][a-z0-9]+(-[a-z0-9]+)+$/, "not a GCP machine type; write one such as e2-standard-2"),
    isArm: (type) => /^([a-z]\da|a4x)-/.test(type),
  },
};

/** Returns the Terraform variable for one of a provider's credentials, such as `ms_azure_arm_client_id`. */
export function credentialVariable(provider: string, key: string): string {
  return `${provider.replaceAll("-", "_")}_${key.toLowerCase()}`;
}
