import { describeUpstream } from "../../support/upstream";
import { editAtRandom } from "../support/random-edits";
import { ON_AWS } from "../support/random-platforms";

describeUpstream("random edits on AWS", () => {
  test("thirty steps destroy nothing unnamed", async () => {
    const { applied, refused, namedLosses } = await editAtRandom(ON_AWS, 6, 30);
    expect(Math.min(applied, refused, namedLosses)).toBeGreaterThan(0);
  }, 3_600_000);
});
