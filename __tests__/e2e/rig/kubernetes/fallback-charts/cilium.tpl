# An emulated kubelet has a network once a pod with this label runs on it.
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: cilium }
spec:
  selector: { matchLabels: { k8s-app: cilium } }
  template:
    metadata: { labels: { k8s-app: cilium } }
    spec:
      hostNetwork: true
      tolerations: [{ operator: Exists }]
      containers: [{ name: agent, image: cilium/cilium }]
