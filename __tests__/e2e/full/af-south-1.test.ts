import { describeUpstream } from "../../support/upstream";
import { deploysTalosOnAws } from "../support/talos-aws";

describeUpstream("envs/af-south-1.tfvars", () => {
  deploysTalosOnAws(
    "af-south-1",
    {
      cluster: "demo-cape-town",
      environment: "cape-town",
      zones: ["af-south-1a"],
      nodes: { "cp-01": ["t3.medium", "af-south-1a"], "wn-01": ["t3.xlarge", "af-south-1a", 100] },
      pools: [],
      policies: ["cloud-controller", "load-balancer-controller"],
      releases: ["aws-cloud-controller-manager", "aws-load-balancer-controller", "cilium", "pod-check"],
    },
    (rig) => {
      test("the nodes boot the file's image, as the region has no official one", async () => {
        expect((await rig().outputs()).talos_ami_id).toBe("ami-0123456789abcdef0");
        expect((await rig().planEdit({ talos_ami: undefined })).error).toContain("talos-v1.13.9-af-south-1-amd64");
      });
    },
  );
});
