import { describeUpstream } from "../support/upstream";
import { configDocuments, readUserData } from "./rig";
import { sweepRefuses } from "./support/sweep";
import { clients, deploysTalosOnAws, tagsOf } from "./support/talos-aws";

const zones = ["eu-west-1a", "eu-west-1b", "eu-west-1c"] as const;
const TEMPLATE = "k8s.io/cluster-autoscaler/node-template/";

describeUpstream("envs/aws.tfvars", () => {
  deploysTalosOnAws(
    "aws",
    {
      cluster: "demo-aws",
      environment: "demo",
      zones: [...zones],
      nodes: { "cp-01": ["t3.large", zones[0]], "cp-02": ["t3.large", zones[1]], "cp-03": ["t3.large", zones[2]] },
      pools: ["batch", "general"],
      policies: ["cloud-controller", "cluster-autoscaler", "load-balancer-controller"],
      releases: [
        "aws-cloud-controller-manager",
        "aws-load-balancer-controller",
        "aws-node-termination-handler",
        "cilium",
        "cluster-autoscaler",
        "headroom",
        "headroom-pool-general",
        "headroom-scaler-general",
      ],
    },
    (rig) => {
      const group = async (pool: string) =>
        (await clients(rig()).groups.describeAutoScalingGroups({ AutoScalingGroupNames: [`demo-aws-${pool}`] }))
          .AutoScalingGroups![0]!;

      test("each pool is a group with its sizes and types", async () => {
        expect(await group("general")).toMatchObject({
          MinSize: 1,
          MaxSize: 5,
          DesiredCapacity: 1,
          SuspendedProcesses: [{ ProcessName: "AZRebalance" }],
        });
        expect(await group("batch")).toMatchObject({
          MinSize: 0,
          MaxSize: 20,
          MixedInstancesPolicy: {
            LaunchTemplate: {
              Overrides: ["m6i.xlarge", "m6a.xlarge", "m5.xlarge"].map((InstanceType) => ({ InstanceType })),
            },
            InstancesDistribution: {
              OnDemandPercentageAboveBaseCapacity: 0,
              SpotAllocationStrategy: "capacity-optimized",
            },
          },
        });
      });

      test.each(["general", "batch"])(
        "pool %s launches hardened workers that are what its tags promise",
        async (pool) => {
          const { Tags, AvailabilityZones } = await group(pool);
          const tags = tagsOf(Tags);
          expect(AvailabilityZones!.sort()).toEqual(zones);
          expect(tags).toMatchObject({
            "k8s.io/cluster-autoscaler/enabled": "true",
            "k8s.io/cluster-autoscaler/demo-aws": "owned",
          });
          expect(tags[`${TEMPLATE}resources/ephemeral-storage`]).toBe("41016Mi");
          const promised = (kind: string) =>
            Object.fromEntries(
              Object.entries(tags).flatMap(([key, value]) =>
                key.startsWith(TEMPLATE + kind) ? [[key.slice((TEMPLATE + kind).length), value]] : [],
              ),
            );

          const name = `demo-aws-${pool}`;
          const data = (await readUserData(rig().aws)).find(
            (found) => found.kind === "launch template" && found.name === name,
          )!;
          const { machine } = configDocuments(data.text)[0]!;
          const taints = (machine.kubelet.extraConfig?.registerWithTaints ?? []).map(
            ({ key, value = "", effect }: any) => [key, `${value}:${effect}`],
          );
          expect([promised("label/"), promised("taint/")]).toEqual([machine.nodeLabels, Object.fromEntries(taints)]);
          expect(promised("taint/")).toEqual(pool === "batch" ? { workload: "batch:NoSchedule" } : {});

          const versions = await clients(rig()).ec2.describeLaunchTemplateVersions({ LaunchTemplateName: name });
          const launch = versions.LaunchTemplateVersions!.at(-1)!.LaunchTemplateData!;
          expect(launch).toMatchObject({
            IamInstanceProfile: { Name: "demo-aws-talos-node-role-profile" },
            MetadataOptions: { HttpTokens: "required", HttpPutResponseHopLimit: 1 },
            BlockDeviceMappings: [
              {
                DeviceName: "/dev/xvda",
                Ebs: { VolumeType: "gp3", VolumeSize: 50, Encrypted: true, DeleteOnTermination: true },
              },
            ],
          });
          const instanceTags = tagsOf(
            launch.TagSpecifications!.find(({ ResourceType }) => ResourceType === "instance")!.Tags,
          );
          expect(instanceTags).toMatchObject({
            KubernetesCluster: "demo-aws",
            NodeType: "worker",
            Cluster: "demo-aws",
          });
          expect({ ...tags, ...instanceTags }).not.toHaveProperty("Schedule");
        },
      );

      sweepRefuses(rig);

      // The plan that follows must be empty all the same.
      test("the autoscaler resizes a group", async () => {
        await clients(rig()).groups.setDesiredCapacity({
          AutoScalingGroupName: "demo-aws-general",
          DesiredCapacity: 3,
        });
        expect((await group("general")).DesiredCapacity).toBe(3);
      });
    },
  );
});
