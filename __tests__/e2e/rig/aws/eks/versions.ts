import type { Routes } from "./api";

/** EKS's calendar as it stood in December 2026, so that no test depends on the day. A test may change it. */
export const versionStatuses: Record<string, "STANDARD_SUPPORT" | "EXTENDED_SUPPORT" | "UNSUPPORTED"> = {
  "1.36": "STANDARD_SUPPORT",
  "1.35": "STANDARD_SUPPORT",
  "1.34": "EXTENDED_SUPPORT",
  "1.33": "EXTENDED_SUPPORT",
  "1.32": "EXTENDED_SUPPORT",
  "1.31": "UNSUPPORTED",
  "1.30": "UNSUPPORTED",
};

/** What EKS says about the Kubernetes versions that it offers. */
export const versionRoutes = (): Routes => ({
  "GET /cluster-versions": ({ includeAll }) => ({
    clusterVersions: Object.entries(versionStatuses)
      .filter(([, status]) => includeAll === "true" || status !== "UNSUPPORTED")
      .map(([clusterVersion, versionStatus]) => ({ clusterVersion, clusterType: "eks", versionStatus })),
  }),
});
