kind: Cluster
kubernetes:
  version: v1.34.1
labels:
  cdktf-clusters/owner: omni.eu-west-1
name: demo-omni
talos:
  version: v1.13.9
---
kind: ControlPlane
machineClass:
  name: demo-omni.control-planes
  size: 3
patches:
  - idOverride: 400-demo-omni.control-planes-000
    inline: |
      cluster:
        network:
          podSubnets:
            - 10.244.0.0/16
          serviceSubnets:
            - 10.96.0.0/12
  - idOverride: 400-demo-omni.control-planes-001
    inline: |
      cluster:
        apiServer:
          extraArgs:
            enable-admission-plugins: ExtendedResourceToleration
  - idOverride: 400-demo-omni.control-planes-002
    inline: |
      cluster:
        network:
          cni:
            name: none
  - idOverride: 400-demo-omni.control-planes-003
    inline: |
      cluster:
        proxy:
          disabled: true
  - idOverride: 400-demo-omni.control-planes-004
    inline: |
      cluster:
        externalCloudProvider:
          enabled: true
      machine:
        kubelet:
          registerWithFQDN: true
  - idOverride: 400-demo-omni.control-planes-005
    inline: |
      cluster:
        discovery:
          enabled: true
      machine:
        network:
          kubespan:
            enabled: true
---
kind: Workers
machineClass:
  name: demo-omni.general
  size: unlimited
name: general
patches:
  - idOverride: 400-demo-omni.general-000
    inline: |
      cluster:
        network:
          podSubnets:
            - 10.244.0.0/16
          serviceSubnets:
            - 10.96.0.0/12
  - idOverride: 400-demo-omni.general-001
    inline: |
      cluster:
        network:
          cni:
            name: none
  - idOverride: 400-demo-omni.general-002
    inline: |
      cluster:
        externalCloudProvider:
          enabled: true
      machine:
        kubelet:
          registerWithFQDN: true
  - idOverride: 400-demo-omni.general-003
    inline: |
      cluster:
        discovery:
          enabled: true
      machine:
        network:
          kubespan:
            enabled: true
  - idOverride: 401-demo-omni.general-000
    inline: |
      machine:
        nodeLabels:
          cdktf-clusters/pool: general
