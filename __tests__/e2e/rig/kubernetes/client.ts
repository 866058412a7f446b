import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "yaml";
import type { Values } from "../stand-in/values";

export class ApiError extends Error {
  constructor(readonly status: Values) {
    super(status.message);
  }
}

/** A Kubernetes client in this process. A kubectl for each call would take most of a test's time. */
export class Client {
  readonly server: URL;
  /** As PEM. */
  readonly ca: string;
  private readonly agent: Agent;
  private closed = false;

  constructor(kubeconfig: string) {
    const { clusters, users } = parse(readFileSync(kubeconfig, "utf8"));
    const [{ cluster }, { user }] = [clusters[0], users[0]];
    this.server = new URL(cluster.server);
    this.ca = atob(cluster["certificate-authority-data"]);
    const identity = { cert: atob(user["client-certificate-data"]), key: atob(user["client-key-data"]) };
    this.agent = new Agent({ ca: this.ca, ...identity, keepAlive: true });
  }

  /** A PATCH is a strategic merge. Deleting what is already gone succeeds. */
  async call(method: string, path: string, body?: object): Promise<Values> {
    const response = await this.send(method, path, body);
    const answer = (await json(response)) as Values;
    const gone = method === "DELETE" && response.statusCode === 404;
    if (response.statusCode! >= 400 && !gone) throw new ApiError(answer);
    return answer;
  }

  /** The objects at `path` by uid, kept current until `close`, also across restarts of the API server. */
  watch(path: string, onChange: (object: Values) => void = () => undefined) {
    const objects = new Map<string, Values>();
    const follow = async () => {
      const { items, metadata } = await this.call("GET", path);
      objects.clear();
      for (const item of items) objects.set(item.metadata.uid, item);
      items.forEach(onChange);
      const events = await this.send("GET", `${path}?watch=1&resourceVersion=${metadata.resourceVersion}`);
      for await (const line of createInterface(events)) {
        const { type, object } = JSON.parse(line);
        if (type === "ERROR") return;
        if (type === "DELETED") objects.delete(object.metadata.uid);
        else objects.set(object.metadata.uid, object);
        onChange(object);
      }
    };
    void (async () => {
      while (!this.closed) await follow().catch(() => sleep(500));
    })();
    return objects;
  }

  close() {
    this.closed = true;
    this.agent.destroy();
  }

  private send(method: string, path: string, body?: object) {
    const text = body ? JSON.stringify(body) : "";
    const type = method === "PATCH" ? "application/strategic-merge-patch+json" : "application/json";
    const headers = { "content-type": type, "content-length": Buffer.byteLength(text) };
    return new Promise<IncomingMessage>((resolve, reject) =>
      request(new URL(path, this.server), { method, headers, agent: this.agent }, resolve)
        .on("error", reject)
        .end(text),
    );
  }
}

export const podPath = ({ metadata }: Values) => `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;

/** Whether a pod or a Node is ready. */
export const isReady = ({ status }: Values) =>
  Boolean(status.conditions?.some(({ type, status }: Values) => type === "Ready" && status === "True"));
