export const TALOS_API_PORT = 50000;

/** Workers get their certificates from trustd on the control planes. */
export const TRUSTD_PORT = 50001;

/** Where a load balancer listens for the workers' Talos API: the two ports before it are taken. */
export const WORKER_TALOS_API_PORT = 50002;

/** Every node's own balancer for the Kubernetes API, on localhost. It works before there is a CNI. */
export const KUBEPRISM_PORT = 7445;
