/** The ports on which the controllers serve metrics. They run on the control planes' host network. */
export const METRICS_PORTS = {
  "cloud-controller": 10258,
  "cluster-autoscaler": 8085,
  karpenter: 8086,
  "load-balancer-controller": 8080,
} as const;

export type ControllerName = keyof typeof METRICS_PORTS;

/** Cilium's agent, operator, Envoy and Hubble, in that order. */
export const CILIUM_METRICS_PORTS = { first: 9962, last: 9965 } as const;
