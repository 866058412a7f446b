import { readFileSync } from "node:fs";
import { join } from "node:path";
import { merged } from "../../../lib/core/collections";
import { checkPlanIsEmpty, must, Rig } from "../rig";
import { describeWith } from "../rig/programs";
import { valuesOf } from "../rig/project";
import type { Values } from "../rig/stand-in/values";
import { CHECKOUT } from "../rig/tools";
import { SMALL_TALOS } from "../support/clusters";
import { readyPodsIn, unhealthyWorkloads } from "../support/workloads";

const PAGE = readFileSync(join(CHECKOUT, "docs/recipes.md"), "utf8");
const blocks = (language: string) =>
  [...PAGE.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"))].map((match) => match[1]!);

/** Exactly the variables that the page says to export. */
const env = Object.fromEntries(PAGE.match(/TF_VAR_\w+/g)!.map((name) => [name, "from-the-shell"]));

describeWith({ goPrograms: ["amazon-eks-pod-identity-webhook"], charts: true }, "the recipes on Talos", () => {
  let rig: Rig;
  beforeAll(async () => {
    const recipes = await Promise.all(blocks("hcl").map(valuesOf));
    const variables = recipes.reduce(merged, { ...SMALL_TALOS, worker_count: 1, worker_instance_type: "m6i.xlarge" });
    rig = await Rig.start({ name: "recipes", variables: JSON.stringify(variables), env });
    expect(rig.charts.filter(({ real }) => !real)).toEqual([]);
    await rig.apply();
  });
  afterAll(() => rig?.stop());

  test("every pod passes its namespace's restricted level, and runs", async () => {
    expect(await unhealthyWorkloads(rig)).toEqual([]);
    for (const name of ["flux-system", "argocd", "cert-manager", "external-dns"]) {
      const { metadata } = await rig.kubelets.api.call("GET", `/api/v1/namespaces/${name}`);
      expect([name, metadata.labels["pod-security.kubernetes.io/enforce"], readyPodsIn(rig, name).length > 0]).toEqual([
        name,
        "restricted",
        true,
      ]);
    }
  });

  test("cert-manager and external-dns have their roles, though their charts made their accounts", async () => {
    const roles = (await rig.outputs()).service_account_role_arns;
    for (const name of ["cert-manager", "external-dns"]) {
      const withRole = readyPodsIn(rig, name).filter(({ spec }) =>
        spec.containers[0].env?.some((each: Values) => each.value === roles[`${name}/${name}`]),
      );
      expect(withRole.map(({ spec }) => spec.serviceAccountName)).toEqual([name]);
    }
  });

  test("the custom resources and the page's own objects pass their real definitions, and the secrets arrived", async () => {
    const get = async (...what: string[]) => (await must(rig.kubectl(["get", ...what, "--output=json"]))).stdout;
    for (const release of ["flux-instance flux-system", "argocd-apps argocd", "manifest-letsencrypt default"]) {
      const [name, namespace] = release.split(" ");
      const { stdout } = await must(rig.helm(["get", "manifest", name!, `--namespace=${namespace}`]));
      await must(
        rig.kubectl(
          ["apply", "--server-side", "--force-conflicts", "--dry-run=server", "--validate=strict", "--filename=-"],
          stdout,
        ),
      );
    }
    await must(rig.kubectl(["create", "--dry-run=server", "--validate=strict", "--filename=-"], blocks("yaml")[0]));
    expect(JSON.parse(await get("secret", "git", "--namespace=flux-system")).data).toEqual({
      username: btoa("from-the-shell"),
      password: btoa("from-the-shell"),
    });
    expect(await get("secret", "argocd-repo-fleet", "--namespace=argocd")).toContain(btoa("from-the-shell"));
    await checkPlanIsEmpty(rig);
  });
});
