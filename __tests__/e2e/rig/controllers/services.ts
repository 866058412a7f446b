/** The controllers that workloads rely on. Each runs wherever its program is installed. */
import { installedGoProgram } from "../go-programs";
import { freePort } from "../process";
import { findProgram } from "../programs";
import type { Container, Controller } from "./launch";

/** The driver's socket, which the containers of its pod share. */
const withSocket = ({ args, env, files }: Container): Container => {
  const socket = /\/var\/lib\/csi\S*/.exec(env.CSI_ENDPOINT ?? env.ADDRESS!)![0];
  return { args, env, files: { ...files, [socket]: "" } };
};

export const SERVICES: Controller[] = [
  {
    name: "pod-identity-webhook",
    image: /amazon-eks-pod-identity-webhook/,
    path: () => installedGoProgram("amazon-eks-pod-identity-webhook"),
    service: "pod-identity-webhook",
    launch({ args, ...rest }) {
      const port = freePort();
      return { ...rest, args: [...args, `--metrics-port=${port}`], health: `http://127.0.0.1:${port}/metrics` };
    },
  },
  {
    name: "kubelet-csr-approver",
    image: /kubelet-csr-approver/,
    path: () => findProgram("kubelet-csr-approver"),
    launch({ args, ...rest }) {
      const ports = ["-metrics-bind-address=0", `-health-probe-bind-address=127.0.0.1:${freePort()}`];
      return { ...rest, args: [...args, ...ports] };
    },
  },
  {
    name: "ebs-csi-controller",
    image: /aws-ebs-csi-driver/,
    path: () => installedGoProgram("csi-provisioner") && findProgram("aws-ebs-csi-driver"),
    sidecars: { "csi-provisioner": () => installedGoProgram("csi-provisioner") },
    launch: withSocket,
  },
];
