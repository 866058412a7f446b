import { PriceServer } from "../../support/price-server";
import { describeUpstream } from "../../support/upstream";
import { must, Rig, shippedVariables } from "../rig";

const totalIn = (markdown: string) =>
  /\| \*\*Total\*\* \|[ |]* (\*.*\*) \|$/m.exec(markdown)![1]!.replaceAll("*+", "*");

describeUpstream("the cost of a real plan", () => {
  let server: PriceServer, rig: Rig;
  beforeAll(async () => (server = await new PriceServer().start()));
  afterEach(() => rig?.stop());
  afterAll(() => server.stop());

  const described = async () =>
    totalIn((await must(rig.clusters(["describe", rig.project.name, "--prices"], { env: server.env }))).stdout);
  const reviewed = async () =>
    (await rig.clusters(["review", "-"], { input: JSON.stringify((await rig.plan()).json) })).stdout;

  test.each(["aws", "production", "hybrid"])("creating %s adds what describe says that it costs", async (name) => {
    rig = await Rig.start({ name, variables: shippedVariables(name) });
    await rig.edit({ vpc_endpoints: ["s3", "sts"] });
    const total = await described();
    expect(total).not.toContain("unknown");
    expect(totalIn(await reviewed())).toBe(total);
  });

  test("on EKS, a change to a group and a Karpenter pool adds the difference between the two descriptions", async () => {
    rig = await Rig.start({ name: "eks", variables: shippedVariables("eks") });
    await rig.apply();
    const amounts = (total: string) => total.split(" | ").map((cell) => Number(cell.replace(/[*,]/g, "")));
    const before = amounts(await described());
    const worker_pools = { general: { instance_categories: ["t"], limits: { cpu: 20 } } };
    await rig.edit({ worker_pools, system_nodes: { instance_types: ["t3a.large"], min_size: 3, max_size: 5 } });
    const added = amounts(await described()).map((amount, end) => amount - before[end]!);
    expect(added[0]).toBe(755);
    expect(amounts(totalIn(await reviewed()))).toEqual(added);
  });
});
