import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformStack, Testing } from "cdktf";
import { TalosImages, type TalosImagesProps } from "../../../lib";
import { Template } from "../../support/template";

const EXTENSIONS = ["siderolabs/util-linux-tools", "siderolabs/iscsi-tools"];
/** The Image Factory's ids for no extensions, and for those two. */
const PLAIN = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba";
const ISCSI = "613e1592b2da41ae5e265e8789429f22e121aab91cb4deb6bc3c0b6262961245";

function setUp(props: Partial<TalosImagesProps>) {
  const stack = new TerraformStack(Testing.app(), "mine");
  new AwsProvider(stack, "aws");
  const images = new TalosImages(stack, "images", { talosVersion: "1.12.11", region: "eu-west-1", ...props });
  const blocks = () => Template.of(stack).all("data.aws_ami_ids");
  const lookups = () => blocks().map(({ owners, filter }) => `${owners} ${filter[0].values}`);
  return { images, blocks, lookups };
}

test("with extensions only the imported image counts, in whatever order they are given", () => {
  const { images, lookups } = setUp({ extensions: EXTENSIONS });
  expect(images.image("arm64", undefined, EXTENSIONS.toReversed())).toBe(images.image("arm64"));
  expect(images.image("arm64").rootSizeGiB).toBe(11);
  expect(lookups()).toEqual([`self talos-v1.12.11-${ISCSI}-arm64`]);
});

test("a list of only the extension in Sidero's AMI takes an image imported for it, or else Sidero's", () => {
  const { images, lookups } = setUp({ extensions: ["siderolabs/ecr-credential-provider"] });
  images.image("amd64");
  // The id is the one from which Talos's release job builds the AMIs.
  expect(lookups()).toEqual([
    "540036508848 talos-v1.12.11-eu-west-1-amd64",
    "self talos-v1.12.11-10e276a06c1f86b182757a962258ac00655d3425e5957f617bdc82f06894e39b-amd64",
  ]);
});

test("a pool may do without the cluster's extensions", () => {
  const { images, lookups } = setUp({ extensions: EXTENSIONS });
  images.image("amd64", undefined, []);
  expect(lookups()).toEqual(["540036508848 talos-v1.12.11-eu-west-1-amd64", `self talos-v1.12.11-${PLAIN}-amd64`]);
  expect([images.isOwn(), images.isOwn(undefined, [])]).toEqual([true, false]);
});

test.each([
  [undefined, /image import mine$/],
  ["prod", /image import prod$/],
])("with the environment %s, a missing image asks for %s", (environmentName, command) => {
  const { images, blocks } = setUp({ extensions: EXTENSIONS, environmentName });
  images.image("amd64");
  expect(blocks()[0].lifecycle.postcondition[0].error_message).toMatch(command);
});

test("a misspelt extension is refused", () => {
  expect(() => setUp({ extensions: ["iscsi-tools"] })).toThrow("write its full name");
});
