import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { Aspects, TerraformDataSource, TerraformResource } from "cdktf";
import { PROVIDER_VERSIONS } from "../../core/versions";
import type { AwsSpec } from "../../spec/cluster";
import { literal } from "../../terraform/expressions";
import type { ClusterStack } from "../../terraform/stack";

/** Adds the AWS provider. With an alias, every AWS block of the stack uses it, including those added later. */
export function addAwsProvider(stack: ClusterStack, aws: AwsSpec, alias?: string): void {
  const { region, profile, accountId, assumeRoleArn: roleArn } = aws;
  const provider = new AwsProvider(stack, "aws", {
    alias,
    region,
    profile: profile ? literal(profile) : undefined,
    allowedAccountIds: accountId ? [accountId] : undefined,
    assumeRole: roleArn ? [{ roleArn }] : undefined,
  });
  stack.constrain(provider, PROVIDER_VERSIONS.aws);
  if (!alias) return;
  Aspects.of(stack).add({
    visit(block) {
      const takesProvider =
        TerraformResource.isTerraformResource(block) || TerraformDataSource.isTerraformDataSource(block);
      if (takesProvider && block.terraformResourceType.startsWith("aws_")) block.provider ??= provider;
    },
  });
}

export function awsPins({ region, vpcCidr = "unset", existingVpc }: AwsSpec): Record<string, string> {
  return { region, vpc_cidr: vpcCidr, existing_vpc: existingVpc?.vpcId ?? "unset" };
}
