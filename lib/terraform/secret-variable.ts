import { TerraformVariable } from "cdktf";
import type { Construct } from "constructs";
import { hcl, literal } from "./expressions";

/** Declares a sensitive variable that every run must set, and returns a token for its value. */
export function secretVariable(stack: Construct, name: string, description: string): string {
  const variable = new TerraformVariable(stack, name, {
    description: `${description} Set it in TF_VAR_${name}.`,
    type: "string",
    sensitive: true,
    nullable: false,
  });
  // CI systems give an empty text for a secret that is missing.
  variable.addValidation({
    condition: hcl`${variable.value} != ""`,
    errorMessage: literal(`TF_VAR_${name} is empty. Set it to the secret.`),
  });
  return hcl`${variable.value}`;
}
