import { METAL, PROXMOX } from "./on-premises";

export const POOL = { instance_types: ["m6i.large"], min_size: 0, max_size: 3 };

/** The least that gives an on-premises cluster a pool in AWS. */
export const BURST = { enable_kubespan: true, region: "eu-west-1", worker_pools: { extra: POOL } };

export const HYBRID = { ...PROXMOX, ...BURST };

export const SITES = [
  ["proxmox", PROXMOX],
  ["metal", METAL],
] as const;

/** `HYBRID` with some settings of its pool changed. */
export const withPool = (settings: object) => ({ ...HYBRID, worker_pools: { extra: { ...POOL, ...settings } } });
