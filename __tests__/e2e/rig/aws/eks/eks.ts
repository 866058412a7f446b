import { EC2 } from "@aws-sdk/client-ec2";
import { randomUUID } from "node:crypto";
import { delimiter } from "node:path";
import type { Kubernetes } from "../../kubernetes/kubernetes";
import type { Values } from "../../stand-in/values";
import type { Moto } from "../moto";
import { Refusal, serveRoutes, Store, updated, type Routes } from "./api";
import { installAwsCli, tokenFor } from "./cli";
import { GroupInstances } from "./group-instances";
import { nodeImageParameters } from "./node-images";
import { versionRoutes } from "./versions";

/** Whom moto takes every caller for. */
const CALLER = /:user\/moto$/;

/** These stay degraded on EKS until there is a node to run them, and the provider's wait then times out. */
const NEED_NODES = ["coredns", "aws-ebs-csi-driver"];

/**
 * Emulates EKS for one cluster, whose endpoint is the rig's API server. moto has no add-ons, access entries, Pod Identity
 * or upgrades, and forgets half of a cluster's settings. Groups and security groups are made in moto.
 */
export class Eks {
  readonly clusters = new Store("cluster");
  readonly nodeGroups = new Store("node group");
  readonly addons = new Store("add-on");
  readonly accessEntries = new Store("access entry");
  readonly podIdentities = new Store("association");
  readonly identityProviders = new Store("identity provider config");
  /** Raise it to play AWS releasing new default versions of the add-ons. */
  addonBuild = 1;
  readonly env: NodeJS.ProcessEnv;
  private readonly policies = new Store("access policy");
  private readonly instances: GroupInstances;

  constructor(
    scratch: string,
    private readonly moto: Moto,
    private readonly kubernetes: Kubernetes,
  ) {
    this.instances = new GroupInstances(moto);
    this.env = { PATH: [installAwsCli(scratch), process.env.PATH].join(delimiter) };
    const routes = { ...versionRoutes(), ...this.clusterRoutes(), ...this.nodeRoutes(), ...this.accessRoutes() };
    moto.shims.unshift(serveRoutes(routes), nodeImageParameters);
    // An EKS cluster is active only once its endpoint answers.
    kubernetes.startupSeconds = 0;
    kubernetes.admitsToken = (token) =>
      [...this.policies].some(
        ([arn, { policyArn }]) =>
          /ClusterAdminPolicy$/.test(policyArn) &&
          [...this.clusters.keys()].some((name) => token === tokenFor(name, moto.region, CALLER.test(arn) ? "" : arn)),
      );
  }

  /** The ARN of the role that Pod Identity gives a pod. */
  roleOf({ metadata, spec }: Values): string | undefined {
    return [...this.podIdentities.values()].find(
      ({ namespace, serviceAccount }) => namespace === metadata.namespace && serviceAccount === spec.serviceAccountName,
    )?.roleArn;
  }

  private arn(resource: string) {
    return `arn:aws:eks:${this.moto.region}:${this.moto.account}:${resource}`;
  }

  private clusterRoutes(): Routes {
    const { clusters, addons } = this;
    return {
      "GET /clusters": () => ({ clusters: [...clusters.keys()] }),
      "POST /clusters": async (params) => ({ cluster: await this.createCluster(params) }),
      "GET /clusters/*": (_, name) => ({ cluster: clusters.find(name) }),
      "DELETE /clusters/*": async (_, name) => ({ cluster: await this.deleteCluster(name) }),
      "GET /clusters/*/updates/*": updated,
      "POST /clusters/*/updates": ({ version }, name) => {
        clusters.find(name).version = version;
        this.kubernetes.version = `v${version}.0`;
        return updated();
      },
      "POST /clusters/*/update-config": ({ resourcesVpcConfig, deletionProtection }, name) => {
        if (deletionProtection !== undefined) clusters.find(name).deletionProtection = deletionProtection;
        Object.assign(clusters.find(name).resourcesVpcConfig, resourcesVpcConfig);
        return updated();
      },
      "GET /addons/supported-versions": ({ addonName, kubernetesVersion: clusterVersion }) => {
        const addonVersion = `v${clusterVersion}.0-eksbuild.${this.addonBuild}`;
        const addonVersions = [{ addonVersion, compatibilities: [{ clusterVersion, defaultVersion: true }] }];
        return { addons: [{ addonName, addonVersions }] };
      },
      "POST /clusters/*/addons": ({ podIdentityAssociations = [], ...addon }, clusterName) => {
        if (NEED_NODES.includes(addon.addonName))
          this.require(this.nodeGroups.size > 0, `${addon.addonName} needs nodes.`);
        const arns = podIdentityAssociations.map(
          (identity: Values) => this.associate({ ...identity, namespace: "kube-system" }, clusterName).associationArn,
        );
        const addonArn = this.arn(`addon/${clusterName}/${addon.addonName}/1`);
        return {
          addon: addons.add(addon.addonName, { ...addon, clusterName, addonArn, podIdentityAssociations: arns }),
        };
      },
      "GET /clusters/*/addons/*": (_, __, name) => ({ addon: addons.find(name) }),
      "DELETE /clusters/*/addons/*": (_, __, name) => {
        for (const arn of addons.find(name).podIdentityAssociations) this.podIdentities.remove(arn.split("/").at(-1));
        return { addon: addons.remove(name) };
      },
      "POST /clusters/*/addons/*/update": ({ addonVersion, configurationValues }, _, name) => {
        Object.assign(addons.find(name), JSON.parse(JSON.stringify({ addonVersion, configurationValues })));
        return updated();
      },
    };
  }

  private nodeRoutes(): Routes {
    const { nodeGroups } = this;
    return {
      "GET /clusters/*/node-groups": () => ({ nodegroups: [...nodeGroups.keys()] }),
      "POST /clusters/*/node-groups": async (params, cluster) => ({
        nodegroup: await this.createGroup(params, cluster),
      }),
      "GET /clusters/*/node-groups/*": async (_, __, name) => ({
        nodegroup: await this.instances.current(nodeGroups.find(name)),
      }),
      "DELETE /clusters/*/node-groups/*": async (_, __, name) => {
        await this.instances.delete(nodeGroups.find(name));
        return { nodegroup: nodeGroups.remove(name) };
      },
      "POST /clusters/*/node-groups/*/update-config": async ({ scalingConfig, updateConfig }, _, name) => {
        const scaling = { ...nodeGroups.find(name).scalingConfig, ...scalingConfig };
        const { minSize, desiredSize, maxSize } = scaling;
        this.require(minSize <= desiredSize && desiredSize <= maxSize, "The desired size is out of bounds.");
        nodeGroups.find(name).scalingConfig = scaling;
        if (updateConfig) nodeGroups.find(name).updateConfig = updateConfig;
        await this.instances.resize(nodeGroups.find(name));
        return updated();
      },
      "POST /clusters/*/node-groups/*/update-version": ({ version, launchTemplate }, cluster, name) => {
        const group = nodeGroups.find(name);
        this.require(!version || version === this.clusters.find(cluster).version, "Upgrade the control plane first.");
        group.version = version ?? group.version;
        Object.assign(group.launchTemplate, launchTemplate);
        return updated();
      },
    };
  }

  private accessRoutes(): Routes {
    const { accessEntries, policies, podIdentities, identityProviders } = this;
    return {
      "POST /clusters/*/identity-provider-configs/associate": ({ oidc, tags }, clusterName) => {
        const name = oidc.identityProviderConfigName;
        const identityProviderConfigArn = this.arn(`identityproviderconfig/${clusterName}/oidc/${name}/1`);
        identityProviders.add(name, { ...oidc, tags, clusterName, identityProviderConfigArn });
        return updated();
      },
      "POST /clusters/*/identity-provider-configs/describe": ({ identityProviderConfig: { name } }) => ({
        identityProviderConfig: { oidc: identityProviders.find(name) },
      }),
      "POST /clusters/*/identity-provider-configs/disassociate": ({ identityProviderConfig: { name } }) => {
        identityProviders.remove(name);
        return updated();
      },
      "POST /clusters/*/access-entries": (entry, clusterName) => {
        const accessEntryArn = this.arn(`access-entry/${clusterName}/${randomUUID()}`);
        return { accessEntry: accessEntries.add(entry.principalArn, { ...entry, clusterName, accessEntryArn }) };
      },
      "GET /clusters/*/access-entries/*": (_, __, arn) => ({ accessEntry: accessEntries.find(arn) }),
      "DELETE /clusters/*/access-entries/*": (_, __, arn) => accessEntries.remove(arn),
      "POST /clusters/*/access-entries/*/access-policies": (policy, _, arn) => {
        accessEntries.find(arn);
        return { associatedAccessPolicy: policies.add(arn, { ...policy, associatedAt: 1 }) };
      },
      "GET /clusters/*/access-entries/*/access-policies": (_, __, arn) => ({
        associatedAccessPolicies: [policies.find(arn)],
      }),
      "DELETE /clusters/*/access-entries/*/access-policies/*": (_, __, arn) => policies.remove(arn),
      "POST /clusters/*/pod-identity-associations": (params, cluster) => ({
        association: this.associate(params, cluster),
      }),
      "GET /clusters/*/pod-identity-associations/*": (_, __, id) => ({ association: podIdentities.find(id) }),
      "DELETE /clusters/*/pod-identity-associations/*": (_, __, id) => ({ association: podIdentities.remove(id) }),
    };
  }

  private require(holds: boolean, message: string) {
    if (!holds) throw new Refusal("InvalidParameter", message);
  }

  private associate(params: Values, clusterName: string) {
    const associationId = `a-${randomUUID().slice(0, 8)}`;
    const associationArn = this.arn(`podidentityassociation/${clusterName}/${associationId}`);
    return this.podIdentities.add(associationId, { ...params, clusterName, associationId, associationArn });
  }

  private async createCluster(params: Values) {
    const { name, resourcesVpcConfig: network, version } = params;
    this.require(this.clusters.size === 0, "The rig has one API server, and so one cluster.");
    const ec2 = new EC2(this.moto.config);
    const { Subnets = [] } = await ec2.describeSubnets({ SubnetIds: network.subnetIds });
    this.require(new Set(Subnets.map((subnet) => subnet.AvailabilityZone)).size > 1, "Subnets must be in two zones.");
    const vpcId = Subnets[0]!.VpcId;
    const group = await ec2.createSecurityGroup({
      GroupName: `eks-cluster-sg-${name}`,
      Description: name,
      VpcId: vpcId,
      TagSpecifications: [
        { ResourceType: "security-group", Tags: [{ Key: `kubernetes.io/cluster/${name}`, Value: "owned" }] },
      ],
    });
    await this.kubernetes.boot(`v${version}.0`);
    await this.kubernetes.up();
    const { host, ca_certificate } = await this.kubernetes.newCredentials();
    return this.clusters.add(name, {
      ...params,
      arn: this.arn(`cluster/${name}`),
      endpoint: host,
      certificateAuthority: { data: ca_certificate },
      identity: { oidc: { issuer: `https://oidc.eks.${this.moto.region}.amazonaws.com/id/RIG` } },
      kubernetesNetworkConfig: { ipFamily: "ipv4", ...params.kubernetesNetworkConfig },
      resourcesVpcConfig: {
        publicAccessCidrs: ["0.0.0.0/0"],
        ...network,
        vpcId,
        clusterSecurityGroupId: group.GroupId,
      },
    });
  }

  private async deleteCluster(name: string) {
    const GroupId = this.clusters.find(name).resourcesVpcConfig.clusterSecurityGroupId;
    this.require(!this.clusters.find(name).deletionProtection, "The cluster has deletion protection enabled.");
    if (this.nodeGroups.size > 0) throw new Refusal("ResourceInUse", "Cluster has nodegroups attached");
    await new EC2(this.moto.config).deleteSecurityGroup({ GroupId });
    await this.kubernetes.stop();
    return this.clusters.remove(name);
  }

  private async createGroup(params: Values, clusterName: string) {
    const { nodegroupName } = params;
    this.require(this.addons.has("vpc-cni"), "Without a CNI the nodes never become ready.");
    const name = `eks-${nodegroupName}-${randomUUID()}`;
    const group = this.nodeGroups.add(nodegroupName, {
      ...params,
      clusterName,
      nodegroupArn: this.arn(`nodegroup/${clusterName}/${nodegroupName}/${randomUUID()}`),
      resources: { autoScalingGroups: [{ name }] },
    });
    await this.instances.create(group);
    return group;
  }
}
