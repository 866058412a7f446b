/** Seeded sequences of edits and of applies, some of which fail or are interrupted. Nothing unnamed may be destroyed. */
import fc from "fast-check";
import { Rig } from "../rig";

/** A variables file, in the terms that the platforms share. */
export interface Model {
  /** Whether each worker has a data volume. */
  workers: Record<string, boolean>;
  pools: string[];
  environment: string;
  protection: boolean;
  remove: string[];
  rebuild: string[];
  removePools: string[];
}

export interface Platform {
  variables(model: Model): object;
  machine: string;
  hasPools: boolean;
  /** What exists, by an id that a replacement changes: `wn-01`, `wn-01/data`, a pool's name, `queue`, `network`. */
  live(rig: Rig): Promise<Record<string, string>>;
  /** Makes some of the platform's calls fail, until the result is called. */
  sabotage(rig: Rig, fails: () => boolean): () => void;
}

const WORKERS = ["wn-01", "wn-02", "wn-03"];
const POOLS = ["a", "b"];

const declared = ({ workers, pools }: Model) => [
  ...Object.entries(workers).flatMap(([name, hasData]) => (hasData ? [name, `${name}/data`] : [name])),
  ...pools,
];

function mutate(model: Model, pick: <T>(items: readonly T[]) => T, hasPools: boolean): Model {
  const [node, pool] = [pick(WORKERS), pick(POOLS)];
  const either = pick([node, `${node}/data`]);
  const without = Object.fromEntries(Object.entries(model.workers).filter(([name]) => name !== node));
  const otherPools = model.pools.filter((name) => name !== pool);
  const edits: Partial<Model>[] = [
    { workers: { ...model.workers, [node]: true } },
    { workers: { ...model.workers, [node]: true } },
    { workers: { ...model.workers, [node]: false } },
    { workers: without },
    { workers: without, remove: [node] },
    { remove: [either] },
    { rebuild: [node] },
    { remove: [], rebuild: [], removePools: [] },
    { protection: pick([false, true]) },
    { protection: true },
  ];
  const onAws = [
    { pools: [...otherPools, pool] },
    { pools: otherPools },
    { pools: otherPools, removePools: [pool] },
    { environment: pick(["one", "two"]) },
  ];
  const next = { ...model, ...pick([...edits, ...(hasPools ? onAws : [])]) };
  // Synth refuses a list that contradicts the declarations.
  const names = declared(next);
  const [remove, rebuild] = [
    next.remove.filter((name) => !names.includes(name)),
    next.rebuild.filter((name) => names.includes(name)),
  ];
  return { ...next, remove, rebuild };
}

/** Throws at the first unnamed loss. Gives how often each kind of outcome came about. */
export async function editAtRandom(platform: Platform, seed: number, steps: number) {
  const draws = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: steps * 200 });
  const pick = <T>(items: readonly T[]) => items[draws.pop()! % items.length]!;
  const lists = { remove: [], rebuild: [], removePools: [] };
  const pools = platform.hasPools ? ["a"] : [];
  let model: Model = {
    workers: { "wn-01": true, "wn-02": true },
    pools,
    environment: "one",
    protection: true,
    ...lists,
  };
  let accepted = model;
  const rig = await Rig.start({ name: "random", variables: JSON.stringify(platform.variables(model)) });
  const tally = { applied: 0, refused: 0, failed: 0, interrupted: 0, namedLosses: 0 };
  const history: string[] = [];
  /** Names whose removal an apply has begun, and that have not been declared since. */
  const released = new Set<string>();
  try {
    await rig.apply();
    let complete = await platform.live(rig);
    for (let step = 0; step < steps; step++) {
      for (let edits = pick([1, 2, 3]); edits > 0; edits--) model = mutate(model, pick, platform.hasPools);
      await rig.edit(JSON.stringify(platform.variables(model)));
      const replace = `-replace=${platform.machine}["${model.rebuild[0] ?? pick(WORKERS)}"]`;
      const args = pick([[], [], [], [replace], [replace], [`-target=${platform.machine}`]]);
      const fate = pick(["ends", "ends", "fails", "is interrupted"]);
      const [failures, steps] = [Array.from({ length: 20 }, () => pick([true, false])), pick([1, 3, 6, 10])];

      const before = await platform.live(rig);
      const relent = platform.sabotage(rig, () => fate === "fails" && Boolean(failures.pop()));
      const apply = await rig.startApply(args);
      const begun = () => apply.output.match(/: (Creating|Destroying|Modifying)\.\.\./g)?.length ?? 0;
      if (fate === "is interrupted")
        await apply
          .until(async () => begun() >= steps)
          .then(
            () => apply.interrupt(),
            () => undefined,
          );
      const { ok, output } = await apply.done;
      relent();
      const outcome = ok ? "applied" : begun() === 0 ? "refused" : fate === "is interrupted" ? "interrupted" : "failed";
      tally[outcome]++;
      history.push(
        `${JSON.stringify(model)} ${args.join(" ")}: ${outcome}, ${/Error: .*/.exec(output)?.[0] ?? "no error"}`,
      );
      if (/Error: Cycle/.test(output)) throw new Error(`${history.join("\n")}\n${output}`);

      const names = declared(model);
      if (outcome !== "refused") {
        for (const name of [...model.remove.flatMap((each) => [each, `${each}/data`]), ...model.removePools])
          released.add(name);
        for (const name of names) released.delete(name);
      }
      const after = await platform.live(rig);
      for (const [id, name] of Object.entries(before).filter(([each]) => !(each in after))) {
        const isRetried = !(id in complete) && names.includes(name);
        if (!model.protection || released.has(name) || model.rebuild.includes(name)) tally.namedLosses++;
        else if (!isRetried) throw new Error(`Seed ${seed} destroyed ${name}:\n${history.join("\n")}\n${output}`);
      }
      if (ok && !args[0]?.startsWith("-target")) complete = after;
      if (outcome !== "refused") accepted = model;
      // As a user might, after a refusal.
      else if (pick([true, true, false])) model = accepted;
    }
  } finally {
    await rig.stop();
  }
  process.stderr.write(`Seed ${seed}: ${JSON.stringify(tally)}\n`);
  return tally;
}
