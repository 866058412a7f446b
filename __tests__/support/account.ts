import { ACCOUNT } from "./iam";
import { sampleVariables } from "./samples";

export const BOUNDARY = `arn:aws:iam::${ACCOUNT}:policy/boundary`;
export const DEPLOY_ROLE = `arn:aws:iam::${ACCOUNT}:role/deploy`;
export const keyIn = (region: string) => `arn:aws:kms:${region}:${ACCOUNT}:key/1234abcd-12ab-34cd-56ef-1234567890ab`;

/** Each sample that has a region, by a name of its own, with the account's boundary, key and role. */
export async function samplesInAccount(): Promise<[string, any][]> {
  return (await sampleVariables())
    .filter(({ region }) => region)
    .map((variables, index) => [
      `${variables.cluster_name} (${index})`,
      {
        ...variables,
        aws_account_id: ACCOUNT,
        assume_role_arn: DEPLOY_ROLE,
        permissions_boundary: BOUNDARY,
        kms_key_arn: keyIn(variables.region),
        enable_event_queues: true,
        ...(!variables.existing_vpc && { enable_flow_logs: true }),
      },
    ]);
}
