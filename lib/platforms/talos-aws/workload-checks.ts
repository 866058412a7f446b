import { given, problem, under, warning, type Problem } from "../../core/problems";
import { cloudFrontRegionRule } from "../../modules/aws/rules/regions";
import { isPlain, SIDERO_AMI_EXTENSION } from "../../modules/talos/schematic";
import type { TalosAwsSpec } from "./resolve";

function issuerProblems({ workloads: { issuer }, aws }: TalosAwsSpec): Problem[] {
  const { isOn, neededBy, requested, allowTokenInvalidation } = issuer;
  const unavailable = isOn && cloudFrontRegionRule(aws.region);
  return [
    ...under(
      ["workloads", "issuer"],
      problem(
        ["requested"],
        requested === false && isOn && `the issuer is needed by ${neededBy.join(" and ")}; remove this, or those`,
      ),
      warning(
        ["allowTokenInvalidation"],
        allowTokenInvalidation && "a deploy may invalidate pods' tokens while this is set; unset it afterwards",
      ),
    ),
    ...problem(["aws", "region"], unavailable && `${unavailable}; remove ${neededBy.join(" and ") || "enable_issuer"}`),
  ];
}

/** A kubelet exits if its credential provider is missing, so the node would never be ready. */
function ecrProblems({ workloads, images, management }: TalosAwsSpec): Problem[] {
  if (!workloads.ecr) return [];
  const unlisted = images.filter(({ extensions }) => !extensions.includes(SIDERO_AMI_EXTENSION));
  // Sidero's AMI has the extension, but Omni and talhelper install only the listed ones.
  const lacking = unlisted.find((image) => management !== "terraform" || !isPlain(image));
  const unknown = unlisted.find(({ amiId }) => amiId);
  const name = (image?: (typeof images)[number]): string => `${image?.isPool ? "pool " : ""}${image?.name}`;
  return given(
    ["talos_extensions", "talos_management", "worker_pools"],
    lacking
      ? problem(
          ["workloads", "ecr"],
          `the kubelet of ${name(lacking)} would not start without ${SIDERO_AMI_EXTENSION}; add that to talos_extensions, and upgrade any running nodes before you set this`,
        )
      : warning(
          ["workloads", "ecr"],
          unknown &&
            `the kubelet of ${name(unknown)} starts only if its talos_ami has ${SIDERO_AMI_EXTENSION}; if it does, list that in talos_extensions`,
        ),
  );
}

/** Refuses what needs Terraform to configure the API server or, without Omni, to install anything. */
function managementProblems({ management, workloads, addons }: TalosAwsSpec): Problem[] {
  if (management === "terraform") return [];
  const { serviceAccounts, etcdBackup, oidc, issuer, charts, manifests } = workloads;
  const isManual = management === "manual";
  const refuse = (path: string[], isSet: unknown, inOmni?: string): Problem[] => {
    const why = isManual ? 'with talos_management = "manual" the deploy never reaches the cluster' : inOmni;
    return problem(path, Boolean(isSet) && why && `${why}; remove this`);
  };
  const noIssuer = "Omni holds the keys that the issuer would publish, and decides when API servers restart";
  return given(
    ["talos_management"],
    under(
      ["workloads"],
      refuse(["serviceAccounts"], Object.keys(serviceAccounts).length, noIssuer),
      refuse(["issuer", "requested"], issuer.requested, noIssuer),
      refuse(["etcdBackup"], etcdBackup, "Omni backs up etcd itself, and restores only its own backups"),
      refuse(["oidc"], oidc, "people sign in to the cluster through Omni"),
      refuse(["charts"], Object.keys(charts).length),
      refuse(["manifests"], Object.keys(manifests).length),
    ),
    ...["aws-ebs-csi-driver", "metrics-server"].map((name) =>
      refuse(["addons", name, "requested"], addons[name]?.isOn),
    ),
  );
}

export function talosAwsWorkloadProblems(spec: TalosAwsSpec): Problem[] {
  return [...issuerProblems(spec), ...ecrProblems(spec), ...managementProblems(spec)];
}
