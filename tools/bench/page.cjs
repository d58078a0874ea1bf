// Times the page of `steplog inspect` on two runs of 10,000 entities. tools/bench/run starts it.

const test = require("node:test");
const { run, open, inspect, sizeOf } = require("../../tests/browser/support.cjs");

async function timed(name, work) {
  const began = performance.now();
  const result = await work();
  console.log(`${name}: ${((performance.now() - began) / 1000).toFixed(1)} s`);
  return result;
}

/** Runs in the page. Returns the milliseconds of each key press, with the layout that it causes. */
function timeKeys(keys) {
  return keys.map((key) => {
    const began = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    document.body.getBoundingClientRect();
    return performance.now() - began;
  });
}

test("a page of 10,000 entities", async (t) => {
  run("steplog record --game horde --steps 200 -o horde.steplog");
  const name = await timed("writing it", () => inspect("horde.steplog --game 'horde bug' --reference horde"));
  console.log(`size: ${(sizeOf(name) / 2 ** 20).toFixed(1)} MiB`);
  const page = await timed("starting Chromium and opening it", () => open(t, name));
  console.log(await page.textContent("#scale :nth-child(2)"));
  await page.click("#first-difference");
  const steps = (await page.evaluate(timeKeys, Array(50).fill("ArrowLeft"))).sort((a, b) => a - b);
  const jumps = await page.evaluate(timeKeys, ["End", "Home", "End"]);
  console.log(`a step: ${steps[25].toFixed(1)} ms at the median, and ${steps.at(-1).toFixed(1)} ms at worst`);
  console.log(`from one end to the other: ${Math.max(...jumps).toFixed(1)} ms`);
});
