import { list, text } from "../types";

export const secretVariables = {
  not_secrets: list(text())
    .default([])
    .describe("Values that look like secrets and are not, each named as its refusal names it."),
};
