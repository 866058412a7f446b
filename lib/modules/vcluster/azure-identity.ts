import { Construct } from "constructs";
import { words } from "../../core/collections";
import { eachField } from "../../core/problems";
import { exportedSecret } from "../../terraform/across-stacks";
import { hcl, literal } from "../../terraform/expressions";
import { checkProps } from "../../terraform/props";
import * as azure from "../../terraform/providers/azure";
import type { Credentials } from "./credentials";
import { azureLocationRule, resourceGroupRule } from "./rules/clouds";

export interface AzureIdentityProps {
  /** The name of the application and the role. No other custom role in the Entra tenant may have this name. */
  readonly name: string;
  readonly location: string;
  readonly resourceGroup: string;
  /** The tags of the resource group. @default none */
  readonly tags?: Readonly<Record<string, string>>;
}

const MANAGE = ["read", "write", "delete"];

const on = (service: string, types: string, verbs: readonly string[]): string[] =>
  words(types).flatMap((type) => verbs.map((verb) => `Microsoft.${service}/${type}/${verb}`));

/** The actions that the official templates need. They include creating roles, so the role can grant itself any. */
const ACTIONS = [
  ...on("Authorization", "roleAssignments roleDefinitions", MANAGE),
  ...on("Compute", "disks snapshots virtualMachines virtualMachines/extensions", MANAGE),
  ...on("ManagedIdentity", "userAssignedIdentities", [...MANAGE, "assign/action"]),
  ...on("ManagedIdentity", "userAssignedIdentities/federatedIdentityCredentials", MANAGE),
  ...on("Network", "*", ["read"]),
  ...on("Network", "routeTables routeTables/routes virtualNetworks", MANAGE),
  // The upstream role lacks permission to join a public IP address, which the templates' NAT gateway needs.
  ...on(
    "Network",
    `loadBalancers/backendAddressPools natGateways networkInterfaces networkSecurityGroups publicIPAddresses
     virtualNetworks/subnets`,
    [...MANAGE, "join/action"],
  ),
  ...on("Resources", "subscriptions/resourceGroups", ["read"]),
];

/** A resource group, and a service principal with permissions in that group alone. It needs `AzureProviders`. */
export class AzureIdentity extends Construct {
  readonly resourceGroup: azure.AzureResourceGroup;
  readonly role: azure.AzureRoleDefinition;
  readonly application: azure.EntraApplication;
  readonly principal: azure.EntraServicePrincipal;
  readonly password: azure.EntraApplicationPassword;
  readonly assignment: azure.AzureRoleAssignment;
  /** The credentials to pass to a `NodeProvider`. */
  readonly credentials: Credentials;

  constructor(scope: Construct, id: string, props: AzureIdentityProps) {
    super(scope, id);
    checkProps(
      this,
      props,
      eachField({
        location: azureLocationRule(props.location),
        resourceGroup: resourceGroupRule(props.resourceGroup),
      }),
    );
    const { name, location, resourceGroup, tags } = literal(props);
    this.resourceGroup = new azure.AzureResourceGroup(this, "Resource", { name: resourceGroup, location, tags });
    const group = hcl`${this.resourceGroup}.id`;
    this.role = new azure.AzureRoleDefinition(this, "role", {
      name,
      description: "Lets vCluster Platform make its tenants' networks and VMs",
      scope: group,
      assignable_scopes: [group],
      permissions: { actions: ACTIONS },
    });

    // The first person to deploy stays the owner, so that a colleague's plan changes nothing.
    const owners = [hcl`${new azure.DataEntraClientConfig(this, "deployer")}.object_id`];
    const keepOwners = { lifecycle: { ignoreChanges: ["owners"] } };
    this.application = new azure.EntraApplication(this, "application", { display_name: name, owners }, keepOwners);
    const clientId = hcl`${this.application}.client_id`;
    this.principal = new azure.EntraServicePrincipal(this, "principal", { client_id: clientId, owners }, keepOwners);
    this.password = new azure.EntraApplicationPassword(this, "password", {
      application_id: hcl`${this.application}.id`,
      display_name: "vCluster Platform",
    });
    this.assignment = new azure.AzureRoleAssignment(this, "assignment", {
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
        ARM_CLIENT_SECRET: exportedSecret(this, "password", hcl`${this.password}.value`),
        ARM_SUBSCRIPTION_ID: hcl`split("/", ${group})[2]`,
        ARM_TENANT_ID: hcl`${this.principal}.application_tenant_id`,
      },
      dependsOn: [this.assignment],
    };
  }
}
