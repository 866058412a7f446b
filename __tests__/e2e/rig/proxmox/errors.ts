/** An answer other than 200. Proxmox turns a plain `die` into a 500. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status = 500,
    readonly errors?: Record<string, string>,
  ) {
    super(message);
  }
}

export function die(message: string): never {
  throw new ApiError(message);
}

export function badParameter(name: string, reason: string): never {
  throw new ApiError("Parameter verification failed.", 400, { [name]: reason });
}
