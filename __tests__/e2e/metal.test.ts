import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describeUpstream } from "../support/upstream";
import { addressOf, deploysOnPremises, NODES } from "./support/on-premises";

const SCHEMATIC = "613e1592b2da41ae5e265e8789429f22e121aab91cb4deb6bc3c0b6262961245";

describeUpstream("envs/metal.tfvars", () => {
  deploysOnPremises("metal", `factory.talos.dev/metal-installer/${SCHEMATIC}:v1.13.9`, (rig, configOf) => {
    test.each(NODES)("%s has its bond, a management port with no route, and only its own install disk", (node) => {
      const number = 31 + NODES.indexOf(node);
      const { machine, all } = configOf(node);
      expect(all("LinkAliasConfig").map(({ name, selector }) => [name, selector.match])).toEqual(
        ["net0", "net1", "mgmt0"].map((name, port) => [
          name,
          `mac(link.permanent_addr) == "02:00:00:00:${number}:0${port + 1}"`,
        ]),
      );
      expect(all("BondConfig")).toMatchObject([
        {
          name: "bond0",
          links: ["net0", "net1"],
          bondMode: "active-backup",
          addresses: [{ address: `${addressOf(node)}/24` }],
          routes: [{ gateway: "192.168.30.1" }],
        },
      ]);
      expect(all("LinkConfig").map(({ name, addresses, routes }) => ({ name, addresses, routes }))).toEqual([
        { name: "mgmt0", addresses: [{ address: `192.168.20.${number}/24` }], routes: undefined },
      ]);
      expect(machine.install.diskSelector).toEqual({ serial: `EXAMPLE${number}` });
      expect(machine.install.disk).toBeUndefined();
      expect(machine.install.wipe).toBe(false);
    });

    test("the servers boot the image that they install", () => {
      const page = readFileSync(join(rig().project.stackDir, "files/inventory.md"), "utf8");
      expect(page).toContain(`/${SCHEMATIC}/v1.13.9/kernel-amd64`);
    });
  });
});
