/** Unit tests. They need only Node; the rig under __tests__/e2e has its own configuration. */
module.exports = {
  testMatch: ["<rootDir>/__tests__/**/*.test.ts"],
  testPathIgnorePatterns: ["<rootDir>/__tests__/e2e/"],
  roots: ["<rootDir>/__tests__", "<rootDir>/lib"],
  setupFiles: ["<rootDir>/__tests__/support/setup.ts"],
  // The examples import the package by its name.
  moduleNameMapper: { "^cdktf-clusters$": "<rootDir>/lib" },
  maxWorkers: "100%",
  // No test is about speed, and a busy machine must not fail one.
  testTimeout: 60_000,
  // Transpile only: `npm run typecheck` checks the types.
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2022" } }] },
};
