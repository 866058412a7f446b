/** The resources that a Talos node reserves. The autoscalers need them to model a node that does not exist yet. */
export const TALOS_RESERVED = {
  cpuMillicores: 50,
  memoryMiB: 384,
  storageMiB: 256,
  /** The boot and state partitions are on the same disk as the pods' storage. */
  partitionsMiB: 4300,
} as const;

/** The kubelet's default limit on pods per node. */
export const MAX_PODS = 110;
