import { patternRule } from "../../core/problems";

export const chartVersionRule = patternRule(
  /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/,
  'write an exact chart version, as in "1.2.3"',
);

export const chartRepositoryRule = patternRule(/^(https?|oci):\/\/\S+$/, "write an https:// or oci:// address");
