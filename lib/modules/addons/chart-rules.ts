import { patternRule } from "../../core/problems";

export const chartVersionRule = patternRule(
  /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/,
  'write an exact chart version, as in "1.2.3"',
);

export const chartRepositoryRule = patternRule(/^(https?|oci):\/\/\S+$/, "write an https:// or oci:// address");

export const releaseNameRule = patternRule(
  /^(?=.{1,53}$)[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/,
  "Helm takes up to 53 lower-case letters, digits, hyphens and dots, with a letter or digit at either end",
);
