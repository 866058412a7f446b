# Runs the real cloud controller with our values, but as an administrator.
{{- $account := .Values.serviceAccountName | default "cloud-controller-manager" }}
apiVersion: v1
kind: ServiceAccount
metadata: { name: {{ $account }} }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: {{ .Chart.Name }} }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin }
subjects: [{ kind: ServiceAccount, name: {{ $account }}, namespace: {{ .Release.Namespace }} }]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: {{ .Chart.Name }} }
spec:
  selector: { matchLabels: { k8s-app: {{ .Chart.Name }} } }
  template:
    metadata:
      labels: { k8s-app: {{ .Chart.Name }} }
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      serviceAccountName: {{ $account }}
      hostNetwork: {{ toJson .Values.hostNetworking }}
      nodeSelector: { node-role.kubernetes.io/control-plane: "" }
      tolerations: [{ operator: Exists }]
      volumes: {{ toJson .Values.extraVolumes }}
      containers:
        - name: controller
          image: provider-aws/cloud-controller-manager
          args: {{ toJson .Values.args }}
          env: {{ toJson .Values.env }}
          volumeMounts: {{ toJson .Values.extraVolumeMounts }}
