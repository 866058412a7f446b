import { environmentFiles, stackNameOf } from "../../lib/config/load";
import { ENVS, shipped, synth } from "../support/variables";

describe.each(environmentFiles(ENVS).map(stackNameOf))("%s", (name) => {
  test("matches its snapshot", async () => {
    expect(synth(await shipped(name), name).json).toMatchSnapshot();
  });

  test("refers only to what it declares, with readable addresses and no unresolved token", async () => {
    const template = synth(await shipped(name), name);
    expect(template.danglingReferences).toEqual([]);
    expect(template.addresses.filter((address) => /_[0-9A-F]{8}$/.test(address))).toEqual([]);
    expect(template.text).not.toMatch(/TfToken|\[object |undefined|NaN/);
  });
});
