metadata:
  id: demo-omni.control-planes
  namespace: default
  type: MachineClasses.omni.sidero.dev
spec:
  matchlabels:
    - KubernetesCluster=demo-omni,NodeType=control-plane
---
metadata:
  id: demo-omni.general
  namespace: default
  type: MachineClasses.omni.sidero.dev
spec:
  matchlabels:
    - KubernetesCluster=demo-omni,NodeType=worker,Pool=general
