import type { Construct } from "constructs";
import { PROVIDER_VERSIONS } from "../../core/versions";
import { BoundDataSource, BoundProvider, BoundResource, requireProvider, type Meta } from "./block";

/** The azurerm and azuread providers, for one subscription. Both log in as the Azure CLI has, or by `ARM_` variables. */
export class AzureProviders extends BoundProvider {
  constructor(scope: Construct, id: string, subscriptionId: string) {
    super(scope, id, "hashicorp/azurerm", PROVIDER_VERSIONS.azurerm, {
      subscription_id: subscriptionId,
      features: { resource_group: { prevent_deletion_if_contains_resources: true } },
    });
    requireProvider(this, "hashicorp/azuread", PROVIDER_VERSIONS.azuread);
  }
}

export interface ResourceGroupArguments {
  readonly name: string;
  readonly location: string;
  readonly tags?: Readonly<Record<string, string>>;
}

export class AzureResourceGroup extends BoundResource<ResourceGroupArguments> {
  constructor(scope: Construct, id: string, args: ResourceGroupArguments) {
    super(scope, id, "azurerm_resource_group", args);
  }
}

export interface RoleDefinitionArguments {
  readonly name: string;
  readonly description: string;
  readonly scope: string;
  readonly assignable_scopes: readonly string[];
  readonly permissions: { readonly actions: readonly string[] };
}

export class AzureRoleDefinition extends BoundResource<RoleDefinitionArguments> {
  constructor(scope: Construct, id: string, args: RoleDefinitionArguments) {
    super(scope, id, "azurerm_role_definition", args);
  }
}

export interface RoleAssignmentArguments {
  readonly scope: string;
  readonly role_definition_id: string;
  readonly principal_id: string;
  readonly principal_type: "ServicePrincipal";
  readonly skip_service_principal_aad_check: boolean;
}

export class AzureRoleAssignment extends BoundResource<RoleAssignmentArguments> {
  constructor(scope: Construct, id: string, args: RoleAssignmentArguments) {
    super(scope, id, "azurerm_role_assignment", args);
  }
}

export class DataEntraClientConfig extends BoundDataSource<object> {
  constructor(scope: Construct, id: string) {
    super(scope, id, "azuread_client_config", {});
  }
}

export interface ApplicationArguments {
  readonly display_name: string;
  readonly owners: readonly string[];
}

export class EntraApplication extends BoundResource<ApplicationArguments> {
  constructor(scope: Construct, id: string, args: ApplicationArguments, meta?: Meta) {
    super(scope, id, "azuread_application", args, meta);
  }
}

export interface ServicePrincipalArguments {
  readonly client_id: string;
  readonly owners: readonly string[];
}

export class EntraServicePrincipal extends BoundResource<ServicePrincipalArguments> {
  constructor(scope: Construct, id: string, args: ServicePrincipalArguments, meta?: Meta) {
    super(scope, id, "azuread_service_principal", args, meta);
  }
}

export interface ApplicationPasswordArguments {
  readonly application_id: string;
  readonly display_name: string;
}

export class EntraApplicationPassword extends BoundResource<ApplicationPasswordArguments> {
  constructor(scope: Construct, id: string, args: ApplicationPasswordArguments) {
    super(scope, id, "azuread_application_password", args);
  }
}
