import { randomUUID } from "node:crypto";
import type { Values } from "../../stand-in/values";
import { matchRoute, type Shim } from "../proxy";

/** An error as EKS reports it. */
export class Refusal extends Error {
  constructor(
    readonly type: "ResourceNotFound" | "ResourceInUse" | "InvalidParameter",
    message: string,
  ) {
    super(message);
  }
}

const STATUS = { ResourceNotFound: 404, ResourceInUse: 409, InvalidParameter: 400 };

/** Things of one kind, by name. */
export class Store extends Map<string, Values> {
  constructor(private readonly kind: string) {
    super();
  }

  find(name: string) {
    const found = this.get(name);
    if (!found) throw new Refusal("ResourceNotFound", `No ${this.kind} found for name: ${name}.`);
    return found;
  }

  add(name: string, item: Values) {
    if (this.has(name)) throw new Refusal("ResourceInUse", `The ${this.kind} ${name} already exists.`);
    this.set(name, Object.assign(item, { status: "ACTIVE", createdAt: 1, modifiedAt: 1 }));
    return item;
  }

  remove(name: string) {
    const found = this.find(name);
    this.delete(name);
    return found;
  }
}

/** Every update succeeds at once. */
export const updated = () => ({ update: { id: randomUUID(), status: "Successful" } });

/** By method and path, with `*` for a name. A handler gets the body with the query, then those names. */
export type Routes = Record<string, (params: Values, ...names: string[]) => Values | Promise<Values>>;

/** Answers every call to EKS from `routes`. */
export const serveRoutes =
  (routes: Routes): Shim =>
  async (request, next) => {
    if (request.service !== "eks") return next(request);
    const url = new URL(request.path, "http://127.0.0.1");
    try {
      const [handle, ...names] = matchRoute(routes, request) ?? [];
      if (!handle)
        throw new Refusal("InvalidParameter", `The rig's EKS does not play ${request.method} ${url.pathname}.`);
      const params = { ...Object.fromEntries(url.searchParams), ...request.params };
      const body = JSON.stringify(await handle(params, ...names));
      return { status: 200, headers: { "content-type": "application/json" }, body };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const headers = { "content-type": "application/json", "x-amzn-errortype": `${error.type}Exception` };
      return { status: STATUS[error.type], headers, body: JSON.stringify({ message: error.message }) };
    }
  };
