import js from "@eslint/js";
import tseslint from "typescript-eslint";

const providerRoots = {
  regex: "^@cdktf/provider-[a-z]+$",
  message: "Import by resource, as in @cdktf/provider-aws/lib/vpc: a package root loads thousands of modules.",
};
const noCdktf = { regex: "^(cdktf|constructs|@cdktf/provider-.*)$", message: "This layer is plain TypeScript." };

/** Forbids `files` to import from the named folders of lib/. */
const layer = (files, forbidden, ...more) => ({
  files: [files],
  rules: {
    "no-restricted-imports": [
      "error",
      {
        patterns: [
          providerRoots,
          {
            regex: `^(\\.\\./)+(modules/)?(${forbidden.join("|")})(/|$)`,
            message: "Imports run one way: core <- terraform <- modules <- stacks <- cli; config imports core only.",
          },
          ...more,
        ],
      },
    ],
  },
});

const families = ["aws", "talos", "addons", "proxmox", "metal", "omni", "vcluster"];

export default tseslint.config(
  { ignores: ["dist", ".tools", "cdktf.out"] },
  js.configs.recommended,
  tseslint.configs.strict,
  { files: ["**/*.js"], languageOptions: { sourceType: "commonjs" } },
  {
    files: ["main.ts", "lib/**/*.ts", "scripts/**/*.ts"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    files: ["__tests__/**"],
    rules: { "@typescript-eslint/no-explicit-any": "off", "@typescript-eslint/no-non-null-assertion": "off" },
  },
  layer("lib/core/**", ["config", "terraform", "modules", "stacks", "cli"], noCdktf),
  layer("lib/config/**", ["terraform", "modules", "stacks", "cli"], noCdktf),
  layer("lib/terraform/**", ["config", "modules", "stacks", "cli"]),
  families.map((family) =>
    layer(`lib/modules/${family}/**`, [
      "config",
      "stacks",
      "cli",
      ...families.filter((other) => other !== family && !(family === "vcluster" && other === "addons")),
    ]),
  ),
  layer("lib/stacks/**", ["cli"]),
);
