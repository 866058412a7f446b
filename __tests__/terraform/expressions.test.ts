import { Fn, TerraformLocal, TerraformOutput, TerraformVariable, Testing } from "cdktf";
import { Construct } from "constructs";
import { ClusterStack } from "../../lib";
import { hcl, literal } from "../../lib/terraform/expressions";
import { TerraformData } from "../../lib/terraform/providers/terraform-data";
import { Template } from "../support/template";

function written(value: (stack: ClusterStack) => unknown) {
  const stack = new ClusterStack(Testing.app(), "s");
  new TerraformOutput(stack, "out", { value: value(stack) });
  return Template.of(stack).json.output.out.value;
}

test("literal escapes templates in keys and values, and leaves tokens alone", () => {
  const value = (stack: ClusterStack) =>
    literal({ "${k}": ["%{if}", `\${x} ${new TerraformVariable(stack, "v", {}).stringValue}`] });
  expect(written(value)).toEqual({ "$${k}": ["%%{if}", "$${x} ${var.v}"] });
});

test("hcl quotes constants, whatever they hold", () => {
  expect(written(() => hcl`f(${'a"b\\c\n${d}'}, ${[1, true, null]}, ${{ "k k": "v" }})`)).toBe(
    '${f("a\\"b\\\\c\\n$${d}", [1, true, null], {"k k" = "v"})}',
  );
});

test("hcl writes resources, locals, tokens and other expressions as references", () => {
  const value = (stack: ClusterStack) => {
    const data = new TerraformData(stack, "d");
    const list = new TerraformVariable(stack, "v", {}).listValue;
    return hcl`f(${data}.id, ${new TerraformLocal(stack, "l", 1)}, ${list}, ${`a-${hcl`each.key`}`}, ${Fn.upper(hcl`${data}.id`)})`;
  };
  expect(written(value)).toBe('${f(terraform_data.d.id, local.l, var.v, "a-${each.key}", upper(terraform_data.d.id))}');
});

test("addresses are readable, and two blocks never share one", () => {
  const stack = new ClusterStack(Testing.app(), "s");
  new TerraformData(new Construct(stack, "a"), "Resource");
  new TerraformData(new Construct(stack, "b"), "c");
  expect(Template.of(stack).addresses).toEqual(["terraform_data.a", "terraform_data.b_c"]);
  new TerraformData(stack, "b_c");
  expect(() => Template.of(stack)).toThrow("s/b_c and s/b/c would share the id b_c");
});

test("every kind of token from another stack is read through its state", () => {
  const app = Testing.app();
  const source = new TerraformData(new ClusterStack(app, "source"), "d");
  const stack = new ClusterStack(app, "s");
  const input = {
    text: `a-${source.getStringAttribute("text")}`,
    number: source.getNumberAttribute("number"),
    port: `host:${source.getNumberAttribute("port")}`,
    list: source.getListAttribute("list"),
    map: source.getStringMapAttribute("map"),
    any: source.interpolationForAttribute("any"),
    expression: hcl`upper(${source.getStringAttribute("inner")})`,
  };
  new TerraformData(stack, "d", { input });
  app.synth();
  const written = Object.values(Template.of(stack).at("terraform_data.d").input);
  expect(written).toEqual(Object.keys(input).map(() => expect.stringContaining("data.terraform_remote_state.")));
});
