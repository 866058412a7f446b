import { SMALL_EKS } from "../support/clusters";
import { scalesWithKarpenter } from "../support/karpenter-scaling";

scalesWithKarpenter("The real Karpenter on EKS", SMALL_EKS, "small-karpenter-role");
