export { INSTALL_TIMEOUT, TalosInstall, type TalosInstallProps } from "../../../modules/talos/install";
export { installDiskPatch } from "../../../modules/talos/patches";
