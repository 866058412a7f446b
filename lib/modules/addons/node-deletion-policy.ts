import type { Construct } from "constructs";
import type { Dependent } from "../../terraform/meta-arguments";
import { KubernetesObjects } from "./objects";

const NAME = "keep-on-premises-nodes";
const API_VERSION = "admissionregistration.k8s.io/v1";

/** The chart's own. With `--use-service-account-credentials` the controller acts as the second. */
const SERVICE_ACCOUNTS = ["cloud-controller-manager", "node-controller"] as const;

/**
 * Has the API server refuse the AWS cloud controller the deletion of any Node that is not an EC2 instance.
 *
 * The controller asks EC2 about every Node that is not ready, and deletes those that EC2 does not know. It spares one
 * with no provider id only because that lookup ends in an error, which upstream regards as a bug.
 */
export class NodeDeletionPolicy extends KubernetesObjects {
  /** The service account in kube-system as which the controller must run. */
  readonly serviceAccount: string = SERVICE_ACCOUNTS[0];

  constructor(scope: Construct, id: string, { dependsOn }: Dependent = {}) {
    const users = SERVICE_ACCOUNTS.map((name) => `'system:serviceaccount:kube-system:${name}'`);
    const spec = {
      failurePolicy: "Fail",
      matchConstraints: {
        resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["DELETE"], resources: ["nodes"] }],
      },
      matchConditions: [{ name: "cloud-controller", expression: `request.userInfo.username in [${users.join(", ")}]` }],
      validations: [
        {
          expression: "has(oldObject.spec.providerID) && oldObject.spec.providerID.startsWith('aws://')",
          message: "The AWS cloud controller may delete only the Nodes of EC2 instances.",
          reason: "Forbidden",
        },
      ],
    };
    const metadata = { name: NAME };
    super(scope, id, {
      name: NAME,
      objects: {
        policy: { apiVersion: API_VERSION, kind: "ValidatingAdmissionPolicy", metadata, spec },
        binding: {
          apiVersion: API_VERSION,
          kind: "ValidatingAdmissionPolicyBinding",
          metadata,
          spec: { policyName: NAME, validationActions: ["Deny"] },
        },
      },
      dependsOn,
    });
  }
}
