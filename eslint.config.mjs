import js from "@eslint/js";
import tseslint from "typescript-eslint";

const providerRoots = {
  regex: "^@cdktf/provider-[a-z]+$",
  message: "Import by resource, as in @cdktf/provider-aws/lib/vpc: a package root loads thousands of modules.",
};
const noCdktf = { regex: "^(cdktf|constructs|@cdktf/provider-.*)$", message: "This layer is plain TypeScript." };

/** Each folder of lib/ may import only from those before it. docs/architecture.md says what they hold. */
const LAYERS = [
  "core",
  "config",
  "terraform",
  "modules",
  "spec",
  "features",
  "platforms",
  "environments",
  "cli",
  "compat",
];

/** The other families of lib/modules that each one may import. */
const FAMILIES = {
  pools: [],
  talos: ["pools"],
  aws: ["pools", "talos"],
  addons: ["pools", "talos", "aws"],
  vcluster: ["pools", "aws", "addons"],
  proxmox: ["talos"],
  metal: ["talos"],
  omni: ["talos"],
};

const after = (layer) => LAYERS.slice(LAYERS.indexOf(layer) + 1);

const forbid = (folders, allowTypeImports = false) => ({
  regex: `^(\\.\\./)+(${folders.join("|")})(/|$)`,
  message: `Imports run one way: ${LAYERS.join(" <- ")}.`,
  allowTypeImports,
});

const restrict = (folder, ...patterns) => ({
  files: [`lib/${folder}/**`],
  rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns: [providerRoots, ...patterns] }] },
});

export default tseslint.config(
  { ignores: ["dist", ".tools", "cdktf.out"] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    files: ["**/*.js"],
    languageOptions: {
      sourceType: "commonjs",
      globals: { process: "readonly", __dirname: "readonly", __filename: "readonly" },
    },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
  {
    files: ["main.ts", "examples/*.ts", "lib/**/*.ts", "scripts/**/*.ts"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    files: ["__tests__/**"],
    rules: { "@typescript-eslint/no-explicit-any": "off", "@typescript-eslint/no-non-null-assertion": "off" },
  },
  restrict("core", forbid(after("core")), noCdktf),
  restrict("config", forbid(after("config")), noCdktf),
  restrict("terraform", forbid(["config", ...after("terraform")])),
  // Constructs never see a variables file. An add-on's definition reads the spec, so it may import the spec's types.
  Object.entries(FAMILIES).map(([family, allowed]) =>
    restrict(
      `modules/${family}`,
      forbid([
        "config",
        ...after("spec"),
        ...Object.keys(FAMILIES).filter((other) => ![family, ...allowed].includes(other)),
      ]),
      forbid(["spec"], true),
    ),
  ),
  restrict("spec", forbid(after("spec")), noCdktf),
  ["features", "platforms", "environments", "cli"].map((layer) => restrict(layer, forbid(after(layer)))),
);
