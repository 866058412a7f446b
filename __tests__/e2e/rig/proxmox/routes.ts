/** The routes under `/api2/json` that the provider calls, after pve-manager and pve-storage. */
import { posix } from "node:path";
import { badParameter, die } from "./errors";
import { IMAGE_SIZE, type ProxmoxHost } from "./host";
import type { Properties } from "./properties";
import { qemuRoutes, summaryOf } from "./qemu-routes";
import { datastoreOf } from "./storage";
import { Tasks } from "./tasks";

/** Handlers by method and path. Each takes the values in its path and the request's parameters, and gives `data`. */
export type Routes = Record<string, (path: Properties, parameters: Properties) => unknown>;

function clusterRoutes(host: ProxmoxHost): Routes {
  const visibleGuests = () =>
    [
      ...[...host.vms.values()].map((vm) => ({ ...summaryOf(vm), type: "qemu", node: vm.node })),
      ...[...host.containers].map(([vmid, container]) => ({ vmid, ...container, type: "lxc", status: "running" })),
    ].filter(({ vmid }) => host.permissions.has(`/vms/${vmid}`, "VM.Audit"));
  return {
    "GET version": () => ({ release: "9.1", repoid: "00000000", version: "9.1.1" }),
    "GET pools": () => [],
    "GET nodes": () => [...host.nodes].map(([node, { online }]) => ({ node, status: online ? "online" : "offline" })),
    "GET nodes/{node}/lxc": ({ node }) =>
      visibleGuests().filter((guest) => guest.type === "lxc" && guest.node === node),
    "GET cluster/resources": () => visibleGuests().map((guest) => ({ ...guest, id: `${guest.type}/${guest.vmid}` })),
    // This route needs no privilege, and knows the guests that the token cannot see.
    "GET cluster/nextid": (_, { vmid }) => {
      if (vmid) return host.conflict(Number(vmid)) ? badParameter("vmid", `VM ${vmid} already exists`) : vmid;
      let free = 100;
      while (host.conflict(free)) free++;
      return String(free);
    },
  };
}

function storageRoutes({ storage, permissions }: ProxmoxHost, tasks: Tasks): Routes {
  function open({ datastore }: Properties, privilege: string) {
    permissions.check(`/storage/${datastore}`, privilege);
    return storage.datastore(datastore!);
  }
  function load({ node, datastore, volume }: Properties) {
    const volid = volume!.includes(":") ? volume! : `${datastore}:${volume}`;
    return storage.find(node!, volid) ?? die(`volume '${volid}' does not exist`);
  }
  return {
    // Nothing is fetched: every URL holds a Talos disk.
    "GET nodes/{node}/query-url-metadata": ({ node }, { url }) => {
      permissions.check(`/nodes/${node}`, "Sys.AccessNetwork");
      return { filename: posix.basename(url!), size: IMAGE_SIZE, mimetype: "application/octet-stream" };
    },

    "POST nodes/{node}/storage/{datastore}/download-url": (path, { content, filename, url }) => {
      const { node, datastore } = path;
      permissions.check(`/nodes/${node}`, "Sys.AccessNetwork");
      if (!open(path, "Datastore.AllocateTemplate").content.includes(content!)) {
        die(`storage '${datastore}' is not configured for content-type '${content}'`);
      }
      const [, format] =
        /^[\w.+=-]+\.(ova|qcow2|raw|vmdk)$/.exec(filename!) ??
        badParameter("filename", "invalid filename or wrong extension");
      const volid = `${datastore}:${content}/${filename}`;
      return tasks.fork(node!, "download", filename!, () => {
        if (storage.find(node!, volid)) die(`refusing to override existing file '/var/lib/vz/${content}/${filename}'`);
        storage.add(node!, { volid, content: content!, format: format!, size: IMAGE_SIZE, source: url });
      });
    },

    "GET nodes/{node}/storage/{datastore}/status": (path) => {
      const { content, shared } = open(path, "Datastore.Audit");
      return { active: 1, enabled: 1, content: content.join(","), shared: Number(shared ?? false) };
    },

    "GET nodes/{node}/storage/{datastore}/content": (path, parameters) => {
      open(path, "Datastore.Audit");
      return storage
        .on(path.node!)
        .filter(
          ({ volid, content }) => datastoreOf(volid) === path.datastore && (parameters.content ?? content) === content,
        )
        .map(({ volid, content, format, size }) => ({ volid, content, format, size }));
    },

    "GET nodes/{node}/storage/{datastore}/content/{volume}": (path) => {
      open(path, "Datastore.Audit");
      const { volid, format, size } = load(path);
      return { path: `/dev/pve/${volid.split(":")[1]}`, format, size, used: 0 };
    },

    "DELETE nodes/{node}/storage/{datastore}/content/{volume}": (path) => {
      open(path, "Datastore.Allocate");
      return tasks.fork(path.node!, "imgdel", path.datastore!, () => storage.volumes.delete(load(path)));
    },
  };
}

export function routesOf(host: ProxmoxHost): Routes {
  const tasks = new Tasks(host);
  return {
    ...clusterRoutes(host),
    ...storageRoutes(host, tasks),
    ...qemuRoutes(host, tasks),
    "GET nodes/{node}/tasks/{upid}/status": ({ upid }) => tasks.status(upid!),
    "GET nodes/{node}/tasks/{upid}/log": ({ upid }) => tasks.log(upid!),
    "DELETE nodes/{node}/tasks/{upid}": () => null,
  };
}
