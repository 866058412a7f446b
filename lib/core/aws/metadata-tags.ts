import type { Rule } from "../problems";

/** EC2 refuses to launch an instance that has any other key once its tags are in the metadata service. */
export const metadataTagKeyRule: Rule<string> = (key) =>
  /^[\w+=.,:@-]+$/.test(key) && ![".", "..", "_index"].includes(key)
    ? undefined
    : "EC2 would refuse to launch with this key in the instance metadata; use letters, digits and _+=.,:@-, with no slash or space";
