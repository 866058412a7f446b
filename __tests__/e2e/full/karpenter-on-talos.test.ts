import { SMALL_TALOS } from "../support/clusters";
import { scalesWithKarpenter } from "../support/karpenter-scaling";

scalesWithKarpenter("The real Karpenter on Talos", SMALL_TALOS, "small-talos-control-plane-role");
