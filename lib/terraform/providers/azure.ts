import type { Construct } from "constructs";
import { PROVIDER_VERSIONS } from "../../core/versions";
import { BoundProvider, dataSource, requireProvider, resource } from "./block";

/** The azurerm and azuread providers for one subscription. Both use the Azure CLI's login or `ARM_` variables. */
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

export class AzureResourceGroup extends resource<ResourceGroupArguments>("azurerm_resource_group") {}

export interface RoleDefinitionArguments {
  readonly name: string;
  readonly description: string;
  readonly scope: string;
  readonly assignable_scopes: readonly string[];
  readonly permissions: { readonly actions: readonly string[] };
}

export class AzureRoleDefinition extends resource<RoleDefinitionArguments>("azurerm_role_definition") {}

export interface RoleAssignmentArguments {
  readonly scope: string;
  readonly role_definition_id: string;
  readonly principal_id: string;
  readonly principal_type: "ServicePrincipal";
  readonly skip_service_principal_aad_check: boolean;
}

export class AzureRoleAssignment extends resource<RoleAssignmentArguments>("azurerm_role_assignment") {}

export class DataEntraClientConfig extends dataSource<object>("azuread_client_config") {}

export interface ApplicationArguments {
  readonly display_name: string;
  readonly owners: readonly string[];
}

export class EntraApplication extends resource<ApplicationArguments>("azuread_application") {}

export interface ServicePrincipalArguments {
  readonly client_id: string;
  readonly owners: readonly string[];
}

export class EntraServicePrincipal extends resource<ServicePrincipalArguments>("azuread_service_principal") {}

export interface ApplicationPasswordArguments {
  readonly application_id: string;
  readonly display_name: string;
}

export class EntraApplicationPassword extends resource<ApplicationPasswordArguments>("azuread_application_password") {}
