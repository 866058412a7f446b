import type { Construct } from "constructs";
import type { Dependent } from "../../terraform/meta-arguments";
import { KubernetesObjects } from "./objects";

const NAME = "keep-on-premises-nodes";
const API_VERSION = "admissionregistration.k8s.io/v1";

/** The chart's service account, and the one that the controller uses with `--use-service-account-credentials`. */
const SERVICE_ACCOUNTS = ["cloud-controller-manager", "node-controller"] as const;

/**
 * An admission policy that stops the AWS cloud controller from deleting any Node that is not an EC2 instance.
 *
 * The controller looks up every Node that is not ready in EC2, and deletes those that it does not find. A Node with no
 * provider ID survives only because that lookup returns an error, which upstream regards as a bug.
 */
export class NodeDeletionPolicy extends KubernetesObjects {
  /** The service account in kube-system that the controller must run as. */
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
