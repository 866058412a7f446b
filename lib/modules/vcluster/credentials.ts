import { DataKubernetesSecretV1 } from "@cdktf/provider-kubernetes/lib/data-kubernetes-secret-v1";
import { Labels } from "@cdktf/provider-kubernetes/lib/labels";
import { TerraformStack, TerraformVariable, Token, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { problem } from "../../core/problems";
import { hcl } from "../../terraform/expressions";
import { condition, type Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { KubernetesObjects } from "../addons/objects";
import { CLOUDS, credentialVariable, type CloudName, type CredentialKey } from "./rules/clouds";
import { PLATFORM_NAMESPACE, PROVIDER_LABEL, secretNameRule } from "./rules/platform";

/** The credentials with which a node provider authenticates to its cloud. */
export type Credentials =
  /** The credentials as tokens, keyed by environment variable. `dependsOn` lists what grants their permissions. */
  | ({ readonly values: Readonly<Record<string, string>> } & Dependent)
  /** The name of an existing Secret in the platform's namespace. This option needs a Kubernetes provider. */
  | { readonly existingSecret: string };

export interface ProviderCredentialsProps {
  readonly provider: string;
  readonly cloud: CloudName;
  /** @default a sensitive variable for each of the cloud's keys, as in `ms_azure_arm_client_secret` */
  readonly credentials?: Credentials;
  /** The resource that creates the platform's namespace. */
  readonly namespace: ITerraformDependable;
}

const matches = (value: string, { pattern }: CredentialKey): string => hcl`can(regex(${pattern}, ${value}))`;

/**
 * A node provider's Secret, labelled so that the platform finds it. The platform does not report a missing key until it
 * fails to create a VM, so the plan validates each key.
 */
export class ProviderCredentials extends Construct {
  /** The Helm release that creates the Secret, or the resource that labels an existing Secret. */
  readonly resource: ITerraformDependable;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: ProviderCredentialsProps,
  ) {
    super(scope, id);
    const { credentials } = props;
    if (!credentials) this.resource = this.fromVariables();
    else if ("values" in credentials) this.resource = this.fromValues(credentials.values, credentials.dependsOn);
    else this.resource = this.fromSecret(credentials.existingSecret);
  }

  private get keys(): readonly CredentialKey[] {
    return CLOUDS[this.props.cloud].credentials;
  }

  private fromVariables(): ITerraformDependable {
    const { provider } = this.props;
    const values = this.keys.map(({ key, holds }) => {
      // With a default, Terraform does not prompt, and a destroy needs no credentials.
      const variable = new TerraformVariable(TerraformStack.of(this), credentialVariable(provider, key), {
        description: `For node provider ${provider}: ${holds}`,
        type: "string",
        default: "",
        nullable: false,
        sensitive: true,
      });
      return [key, variable.stringValue];
    });
    return this.addSecret(Object.fromEntries(values), [], (key) => `TF_VAR_${credentialVariable(provider, key)}`);
  }

  private fromValues(
    values: Readonly<Record<string, string>>,
    dependsOn: readonly ITerraformDependable[] = [],
  ): ITerraformDependable {
    const problems = this.keys.flatMap(({ key, holds }) =>
      problem(["values", key], !values[key] && `missing; set it to ${holds}`),
    );
    const written = Object.entries(values).flatMap(([key, value]) =>
      problem(
        ["values", key],
        /SECRET|CREDENTIALS|TOKEN/.test(key) &&
          value !== "" &&
          !Token.isUnresolved(value) &&
          "would be written into the synthesized output; pass a sensitive variable",
      ),
    );
    checkProps(this, {}, [...problems, ...written]);
    return this.addSecret(values, dependsOn, (key) => key);
  }

  private addSecret(
    values: Readonly<Record<string, string>>,
    dependsOn: readonly ITerraformDependable[],
    sourceOf: (key: string) => string,
  ): ITerraformDependable {
    const { provider, cloud, namespace } = this.props;
    const name = `credentials-${provider}`;
    // A value read from a file ends in a line break, which no cloud accepts.
    const trimmed = (key: string): string => hcl`trimspace(${values[key]})`;
    const stringData = Object.fromEntries(Object.keys(values).map((key) => [key, trimmed(key)]));
    const metadata = { name, labels: { [PROVIDER_LABEL]: provider } };
    return new KubernetesObjects(this, "Resource", {
      name,
      namespace: PLATFORM_NAMESPACE,
      objects: { secret: { apiVersion: "v1", kind: "Secret", metadata } },
      sensitiveFields: { secret: { stringData: { ...CLOUDS[cloud].environment, ...stringData } } },
      preconditions: this.keys.map((wanted) =>
        condition(
          matches(trimmed(wanted.key), wanted),
          `${sourceOf(wanted.key)} is missing, empty or malformed. Node provider ${provider} needs it: set it to ${wanted.holds}.`,
        ),
      ),
      dependsOn: [namespace, ...dependsOn],
    }).release;
  }

  private fromSecret(name: string): ITerraformDependable {
    const { provider, namespace } = this.props;
    checkProps(this, { existingSecret: name }, problem(["existingSecret"], secretNameRule(name)));
    const metadata = { name, namespace: PLATFORM_NAMESPACE };
    const secret = new DataKubernetesSecretV1(this, "existing", { metadata, dependsOn: [namespace] });
    const precondition = this.keys.map((wanted) =>
      condition(
        matches(hcl`${secret}.data[${wanted.key}]`, wanted),
        `${wanted.key} of the Secret ${PLATFORM_NAMESPACE}/${name} is missing, empty or malformed. ` +
          `Node provider ${provider} needs it: set it to ${wanted.holds}, with no line break after it.`,
      ),
    );
    return new Labels(this, "Resource", {
      apiVersion: "v1",
      kind: "Secret",
      metadata,
      labels: { [PROVIDER_LABEL]: provider },
      lifecycle: { precondition },
    });
  }
}
