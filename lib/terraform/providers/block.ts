import {
  TerraformDataSource,
  TerraformProvider,
  TerraformResource,
  TerraformStack,
  type TerraformMetaArguments,
} from "cdktf";
import type { Construct } from "constructs";
import { PROVIDER_VERSIONS } from "../../core/versions";
import { dependenciesOf } from "../across-stacks";
import type { Dependent } from "../meta-arguments";

/**
 * Thin bindings for providers that have no prebuilt package. Arguments keep the provider's own names and are written
 * as given, so a binding is little more than the type of its arguments.
 */

export type Meta = Pick<TerraformMetaArguments, "lifecycle" | "provisioners"> & Dependent;

export abstract class BoundResource<Arguments extends object> extends TerraformResource {
  protected constructor(
    scope: Construct,
    id: string,
    type: string,
    private readonly args: Arguments,
    meta: Meta = {},
  ) {
    super(scope, id, { terraformResourceType: type, ...meta, dependsOn: dependenciesOf(scope, meta.dependsOn) });
  }

  protected override synthesizeAttributes(): Record<string, unknown> {
    return { ...this.args } as Record<string, unknown>;
  }
}

export abstract class BoundDataSource<Arguments extends object> extends TerraformDataSource {
  protected constructor(
    scope: Construct,
    id: string,
    type: string,
    private readonly args: Arguments,
    meta: Meta = {},
  ) {
    super(scope, id, { terraformResourceType: type, ...meta, dependsOn: dependenciesOf(scope, meta.dependsOn) });
  }

  protected override synthesizeAttributes(): Record<string, unknown> {
    return { ...this.args } as Record<string, unknown>;
  }
}

/** The providers that need no settings. A block that uses one adds it to the stack automatically. */
type ProviderName = "external" | "http" | "null" | "random" | "tls";

type Binding<Arguments, Block> = new (scope: Construct, id: string, args?: Arguments, meta?: Meta) => Block;

/** Returns the base class for a type of resource. */
export function resource<Arguments extends object>(
  type: string,
  provider?: ProviderName,
): Binding<Arguments, BoundResource<Arguments>> {
  return class extends BoundResource<Arguments> {
    constructor(scope: Construct, id: string, args = {} as Arguments, meta?: Meta) {
      super(scope, id, type, args, meta);
      if (provider) requireProvider(this, `hashicorp/${provider}`, PROVIDER_VERSIONS[provider]);
    }
  };
}

/** Returns the base class for a type of data source. */
export function dataSource<Arguments extends object>(
  type: string,
  provider?: ProviderName,
): Binding<Arguments, BoundDataSource<Arguments>> {
  return class extends BoundDataSource<Arguments> {
    constructor(scope: Construct, id: string, args = {} as Arguments, meta?: Meta) {
      super(scope, id, type, args, meta);
      if (provider) requireProvider(this, `hashicorp/${provider}`, PROVIDER_VERSIONS[provider]);
    }
  };
}

export class BoundProvider<Arguments extends object = object> extends TerraformProvider {
  /** `source` is the registry address, such as `siderolabs/talos`. Its last part names the provider. */
  constructor(
    scope: Construct,
    id: string,
    source: string,
    version: string,
    private readonly args?: Arguments,
  ) {
    const name = localName(source);
    super(scope, id, {
      terraformResourceType: name,
      terraformProviderSource: source,
      terraformGeneratorMetadata: { providerName: name, providerVersion: version },
    });
  }

  protected override synthesizeAttributes(): Record<string, unknown> {
    return { ...this.args };
  }
}

function localName(source: string): string {
  return source.slice(source.lastIndexOf("/") + 1);
}

/** Adds a provider that needs no settings to the stack, unless the stack has it. */
export function requireProvider(scope: Construct, source: string, version: string): void {
  const stack = TerraformStack.of(scope);
  const name = localName(source);
  if (stack.node.tryFindChild(`${name}-provider`)) return;
  if (!stack.allProviders().some((provider) => provider.terraformResourceType === name)) {
    new BoundProvider(stack, `${name}-provider`, source, version);
  }
}
