import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformStack, Testing } from "cdktf";
import { parse } from "yaml";

/** A synthesized stack, asked about in terms of resources. */
export class Template {
  constructor(readonly json: any) {}

  static of(stack: TerraformStack) {
    return new Template(JSON.parse(Testing.synth(stack, true)));
  }

  /** Builds constructs in a stock stack that has only an AWS provider, as a user of the library would. */
  static alone(build: (stack: TerraformStack) => void) {
    const stack = new TerraformStack(Testing.app(), "own");
    new AwsProvider(stack, "aws", { region: "eu-west-1" });
    build(stack);
    return Template.of(stack);
  }

  /** The blocks of a type, by name. A type such as `data.aws_ami` gives data sources. */
  blocks(type: string): Record<string, any> {
    return (type.startsWith("data.") ? this.json.data?.[type.slice(5)] : this.json.resource?.[type]) ?? {};
  }

  all(type: string) {
    return Object.values(this.blocks(type));
  }

  /** The one block of a type. */
  only(type: string) {
    expect(this.all(type)).toHaveLength(1);
    return this.all(type)[0];
  }

  /** The block at an address such as `aws_lb.nlb`. */
  at(address: string) {
    const dot = address.lastIndexOf(".");
    const blocks = this.blocks(address.slice(0, dot));
    expect(Object.keys(blocks)).toContain(address.slice(dot + 1));
    return blocks[address.slice(dot + 1)];
  }

  get addresses() {
    const of = (section: object = {}, prefix = "") =>
      Object.entries(section).flatMap(([type, blocks]) =>
        Object.keys(blocks).map((name) => `${prefix}${type}.${name}`),
      );
    return [...of(this.json.resource), ...of(this.json.data, "data.")];
  }

  /** Resources, data sources, locals and variables that an expression or a depends_on names and nothing declares. */
  get danglingReferences() {
    const declared = [
      ...this.addresses,
      ...Object.keys(this.json.locals ?? {}).map((name) => `local.${name}`),
      ...Object.keys(this.json.variable ?? {}).map((name) => `var.${name}`),
    ];
    const reference =
      /(?<![\w.$/-])(?:data\.[a-z]\w+|(?:aws|talos|helm|terraform|proxmox|kubernetes|null|random|tls|azurerm|azuread)_\w+|local|var)\.[\w-]+/g;
    const named = JSON.stringify({ ...this.json, moved: undefined }).match(reference) ?? [];
    return [...new Set(named)].filter((name) => !declared.includes(name));
  }

  /** The release of a chart, if there is one. */
  release(chart: string) {
    return this.all("helm_release").find((release) => release.chart === chart);
  }

  /** The values that we give a chart. */
  values(chart: string) {
    return parse(this.release(chart).values[0]);
  }

  get text() {
    return JSON.stringify(this.json);
  }
}
