/** End-to-end tests. They refuse to run outside the namespace that `npm run test:e2e` makes for each file. */
module.exports = {
  testMatch: ["<rootDir>/__tests__/e2e/**/*.test.ts"],
  roots: ["<rootDir>/__tests__/e2e"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2022" } }] },
  testTimeout: 20 * 60 * 1000,
  verbose: true,
  watchman: false,
};
