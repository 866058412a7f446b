import { Construct } from "constructs";
import { problem } from "../../core/problems";
import { azureLocationRule, resourceGroupRule } from "../../core/vcluster/clouds";
import { hcl, literal } from "../../terraform/expressions";
import { checkProps } from "../../terraform/props";
import {
  AzureResourceGroup,
  AzureRoleAssignment,
  AzureRoleDefinition,
  DataEntraClientConfig,
  EntraApplication,
  EntraApplicationPassword,
  EntraServicePrincipal,
} from "../../terraform/providers/azure";
import type { Credentials } from "./credentials";

export interface AzureIdentityProps {
  /** Of the application and the role. No other custom role in the Entra tenant may have it. */
  readonly name: string;
  readonly location: string;
  readonly resourceGroup: string;
  /**
   * For the resource group.
   * @default none
   */
  readonly tags?: Readonly<Record<string, string>>;
}

const MANAGE = ["read", "write", "delete"];

const on = (service: string, types: string, verbs: readonly string[]): string[] =>
  types.split(/\s+/).flatMap((type) => verbs.map((verb) => `Microsoft.${service}/${type}/${verb}`));

/** What the official templates do. They make roles for their nodes, so this role can give itself any other. */
const ACTIONS = [
  ...on("Authorization", "roleAssignments roleDefinitions", MANAGE),
  ...on("Compute", "disks snapshots virtualMachines virtualMachines/extensions", MANAGE),
  ...on("ManagedIdentity", "userAssignedIdentities", [...MANAGE, "assign/action"]),
  ...on("ManagedIdentity", "userAssignedIdentities/federatedIdentityCredentials", MANAGE),
  ...on("Network", "*", ["read"]),
  ...on("Network", "routeTables routeTables/routes virtualNetworks", MANAGE),
  // Upstream's role cannot join a public address, which the templates' NAT gateway does.
  ...on(
    "Network",
    `loadBalancers/backendAddressPools natGateways networkInterfaces networkSecurityGroups publicIPAddresses
     virtualNetworks/subnets`,
    [...MANAGE, "join/action"],
  ),
  ...on("Resources", "subscriptions/resourceGroups", ["read"]),
];

/** A resource group, and a service principal with rights in that group alone. It needs `AzureProviders`. */
export class AzureIdentity extends Construct {
  readonly resourceGroup: AzureResourceGroup;
  readonly role: AzureRoleDefinition;
  readonly application: EntraApplication;
  readonly principal: EntraServicePrincipal;
  readonly password: EntraApplicationPassword;
  readonly assignment: AzureRoleAssignment;
  /** For a `NodeProvider`. */
  readonly credentials: Credentials;

  constructor(scope: Construct, id: string, props: AzureIdentityProps) {
    super(scope, id);
    checkProps(this, props, [
      ...problem(["location"], azureLocationRule(props.location)),
      ...problem(["resourceGroup"], resourceGroupRule(props.resourceGroup)),
    ]);
    const { name, location, resourceGroup, tags } = literal(props);
    this.resourceGroup = new AzureResourceGroup(this, "Resource", { name: resourceGroup, location, tags });
    const group = hcl`${this.resourceGroup}.id`;
    this.role = new AzureRoleDefinition(this, "role", {
      name,
      description: "Lets vCluster Platform make its tenants' networks and VMs",
      scope: group,
      assignable_scopes: [group],
      permissions: { actions: ACTIONS },
    });

    // Whoever first deploys stays the owner, so a colleague's plan changes nothing.
    const owners = [hcl`${new DataEntraClientConfig(this, "deployer")}.object_id`];
    const keepOwners = { lifecycle: { ignoreChanges: ["owners"] } };
    this.application = new EntraApplication(this, "application", { display_name: name, owners }, keepOwners);
    const clientId = hcl`${this.application}.client_id`;
    this.principal = new EntraServicePrincipal(this, "principal", { client_id: clientId, owners }, keepOwners);
    this.password = new EntraApplicationPassword(this, "password", {
      application_id: hcl`${this.application}.id`,
      display_name: "vCluster Platform",
    });
    this.assignment = new AzureRoleAssignment(this, "assignment", {
      scope: group,
      role_definition_id: hcl`${this.role}.role_definition_resource_id`,
      principal_id: hcl`${this.principal}.object_id`,
      principal_type: "ServicePrincipal",
      // A new principal takes a while to reach every replica of the directory.
      skip_service_principal_aad_check: true,
    });
    this.credentials = {
      values: {
        ARM_CLIENT_ID: clientId,
        ARM_CLIENT_SECRET: hcl`${this.password}.value`,
        ARM_SUBSCRIPTION_ID: hcl`split("/", ${group})[2]`,
        ARM_TENANT_ID: hcl`${this.principal}.application_tenant_id`,
      },
      dependsOn: [this.assignment],
    };
  }
}
