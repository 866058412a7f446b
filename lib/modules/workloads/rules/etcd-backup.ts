import { eachField, patternRule, wholeNumberRule, type Problem } from "../../../core/problems";
import { orToken } from "../../../core/tokens";

/** When snapshots are taken, and where in S3 they go. */
export interface BackupSettings {
  /** A CronJob's schedule, in UTC. @default every hour */
  readonly schedule?: string;
  readonly bucket?: string;
  /** The bucket's region. */
  readonly region?: string;
  /** The URL of a service other than Amazon S3. @default Amazon S3 */
  readonly endpoint?: string;
  /** The folder in the bucket. @default the cluster's name */
  readonly prefix?: string;
  /** The public key to encrypt each snapshot to. @default only the bucket encrypts */
  readonly ageRecipient?: string;
}

export const HOURLY = "0 * * * *";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const DAYS = "sun mon tue wed thu fri sat".split(" ");

const FIELDS: readonly (readonly [name: string, min: number, max: number, words?: readonly string[]])[] = [
  ["minute", 0, 59],
  ["hour", 0, 23],
  ["day", 1, 31],
  ["month", 1, 12, MONTHS],
  ["weekday", 0, 6, DAYS],
];

function scheduleRule(schedule: string): string | undefined {
  if (/^@(hourly|daily|midnight|weekly|monthly|yearly|annually)$/.test(schedule)) return undefined;
  const written = schedule.trim().toLowerCase().split(/\s+/);
  if (written.length !== FIELDS.length) return `write five fields, from the minute to the weekday, as in "${HOURLY}"`;
  const wrong = FIELDS.find(([, min, max, words = []], index) =>
    written[index]?.split(",").some((part) => {
      const [isMatch, from = String(min), to = from] = /^(?:[*?]|(\w+)(?:-(\w+))?)(?:\/[1-9]\d*)?$/.exec(part) ?? [];
      const [first = 0, last = 0] = [from, to].map((end) => (words.includes(end) ? min + words.indexOf(end) : +end));
      return !isMatch || first > last || [first, last].some(wholeNumberRule(min, max));
    }),
  );
  return wrong && `Kubernetes refuses the ${wrong[0]}; use ${wrong[1]} to ${wrong[2]}, a list, a range, * or a step`;
}

const BECH32 = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
const GENERATOR = [0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3];

/** The prefix `age` as Bech32's checksum covers it. */
const AGE = [3, 3, 3, 0, 1, 7, 5];

/** A mistyped recipient would fail every backup, so its checksum is verified. */
function ageRecipientRule(recipient: string): string | undefined {
  if (!new RegExp(`^age1[${BECH32}]{58}$`).test(recipient)) {
    return "not an age public key; write the age1... that age-keygen -y prints";
  }
  const checksum = [...AGE, ...[...recipient.slice(4)].map((letter) => BECH32.indexOf(letter))].reduce(
    (sum, value) =>
      GENERATOR.reduce(
        (next, term, bit) => ((sum >> (25 + bit)) & 1 ? next ^ term : next),
        ((sum & 0x1ffffff) << 5) ^ value,
      ),
    1,
  );
  return checksum === 1 ? undefined : "has a typing error, as its checksum fails; copy it again";
}

const bucketRule = patternRule(
  /^[a-z\d][a-z\d.-]{1,61}[a-z\d]$/,
  "write only the bucket's name, in lower case; a folder goes in prefix",
);

const prefixRule = patternRule(/^[\w.-]+(\/[\w.-]+)*$/, 'write folders with no slash at either end, as in "etcd/prod"');

const endpointRule = patternRule(
  /^https?:\/\/[\w.-]+(:\d+)?(\/[\w./-]*)?$/,
  'write the service\'s URL without the bucket, as in "https://s3.corp.net:9000"',
);

const regionRule = patternRule(/^[\w-]+$/, 'write the region that the service signs for, as in "us-east-1"');

export function backupProblems({
  schedule,
  bucket,
  region,
  endpoint,
  prefix,
  ageRecipient,
}: BackupSettings): Problem[] {
  return eachField({
    schedule: schedule !== undefined && scheduleRule(schedule),
    bucket: bucket !== undefined && orToken(bucketRule)(bucket),
    region: region !== undefined && regionRule(region),
    endpoint: endpoint !== undefined && endpointRule(endpoint),
    prefix: prefix !== undefined && prefixRule(prefix),
    ageRecipient: ageRecipient !== undefined && ageRecipientRule(ageRecipient),
  });
}
