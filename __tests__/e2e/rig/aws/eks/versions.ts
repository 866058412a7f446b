import type { Routes } from "./api";

/** What EKS says about the Kubernetes versions that it offers. */
export const versionRoutes = (): Routes => ({});
