import { BURST, SITES } from "../support/hybrid";
import { AWS, synth, warnings } from "../support/variables";

const s3 = (settings = {}) => ({ backend: { s3: { bucket: "state", ...settings } } });
const backendOf = (variables: object) => synth(variables).json.terraform.backend.s3;
const NO_REGION = expect.stringMatching(/^backend\.s3\.region: .*name the bucket's region/);

describe.each(SITES)("an S3 backend on %s", (_, site) => {
  const hybrid = { ...site, ...BURST, aws_profile: "prod" };

  test("takes the pools' region and profile, as on AWS", () => {
    const expected = { region: "eu-west-1", profile: "prod" };
    expect(backendOf({ ...hybrid, ...s3() })).toMatchObject(expected);
    expect(backendOf({ ...AWS, aws_profile: "prod" })).toMatchObject(expected);
    expect(warnings({ ...hybrid, ...s3() })).not.toContainEqual(NO_REGION);
  });

  test("keeps its own", () => {
    const own = { region: "eu-central-1", profile: "state" };
    expect(backendOf({ ...hybrid, ...s3(own) })).toMatchObject(own);
  });

  test("gets a warning if it has no region from anywhere", () => {
    expect(warnings({ ...site, ...s3() })).toContainEqual(NO_REGION);
    expect(warnings({ ...site, ...s3({ region: "eu-central-1" }) })).not.toContainEqual(NO_REGION);
  });
});
