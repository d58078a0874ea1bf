// The page of `steplog inspect`, used as a reader would use it.

const assert = require("node:assert/strict");
const test = require("node:test");
const { run, open, inspect, write, sizeOf } = require("./support.cjs");

const row = (page, path) => page.locator(".row").and(page.getByTitle(path, { exact: true }));
const values = (page) => page.locator("#details .value").allTextContents();
const paths = (page) => page.locator(".row").evaluateAll((rows) => rows.map((each) => each.title));

async function choose(page, path) {
  await page.fill("#search", path);
  await row(page, path).click();
}

run("steplog record --game arena --random --seed 7 --steps 1500 -o arena.steplog");
run("steplog record --game 'toy capture=10' --steps 100 -o toy.steplog");
run("steplog record --game horde --steps 110 -o horde.steplog");
const arena = inspect("arena.steplog --game 'arena --bug' --around 12");

test("one click on the timeline leads to the value that arena's bug changes", async (t) => {
  const page = await open(t, arena, { address: "#step=662" });
  assert.equal(await page.locator(".row.differs").count(), 0);
  await page.click("#timeline .failure");
  assert.equal(await page.textContent("#step"), "step 672");
  assert.equal(await page.textContent("#details h2"), "enemies[26].velocity.y");
  assert.deepEqual(await values(page), ["7.773833", "7.7738323"]);
  assert.match(await page.textContent("#details"), /0x40f8c33d.*0x40f8c33c.*1 ULP apart/);
  assert.match(await row(page, "enemies[26].velocity.y").textContent(), /A 7.773833 +B 7.7738323/);
  assert.equal(await page.locator("#details svg").count(), 2);
  assert.equal(await page.locator("#frames img").evaluate((image) => image.naturalWidth), 640);
  assert.match(await page.textContent("#inputs"), /keys: \{down: \["d", "s"\]/);

  await page.keyboard.press("ArrowRight");
  assert.equal((await values(page))[0], "not known");
  assert.match(await page.textContent("#gaps"), /state of A is not known/);
});

test("every value is the one that plot gives, whichever way the reader scrubs", async (t) => {
  const field = "enemies[26].velocity.y";
  const table = run(
    `steplog plot arena.steplog --game 'arena --bug' --reference arena --field '${field}' --from 660 --to 684 --csv`,
  );
  const expected = new Map(table.split("\n").map((line) => [`step ${line.split(",")[0]}`, line.split(",").slice(1)]));
  const page = await open(t, inspect("arena.steplog --game 'arena --bug' --reference arena --around 12"));
  await page.keyboard.press("f");
  const seen = [];
  const check = async () => {
    seen.push(await page.textContent("#step"));
    assert.deepEqual(await values(page), expected.get(seen.at(-1)));
  };
  for (const key of ["ArrowRight", "End", "ArrowRight", "Shift+ArrowLeft", "Home", "Shift+ArrowRight"]) {
    await page.keyboard.press(key);
    await check();
  }
  await page.click("#back");
  await check();
  await page.click("#slider");
  await check();
  const plot = await page.locator("#details svg").first().boundingBox();
  await page.mouse.click(plot.x + plot.width - 3, plot.y + 20);
  await check();
  assert.deepEqual(
    seen,
    [673, 684, 684, 674, 660, 670, 669, 672, 684].map((step) => `step ${step}`),
  );
});

test("the address holds the step and the field", async (t) => {
  const page = await open(t, arena);
  await page.keyboard.press("ArrowLeft");
  await choose(page, "enemies[3].position.x");
  await page.waitForURL(/step=671&field=enemies/);
  const again = await open(t, arena, { address: new URL(page.url()).hash });
  assert.equal(await again.textContent("#step"), "step 671");
  assert.deepEqual(await values(again), await values(page));
  assert.equal(await row(again, "enemies[3].position.x").getAttribute("aria-selected"), "true");

  const outside = await open(t, arena, { address: "#step=1400&field=nothing" });
  assert.match(await outside.textContent("#outside"), /steplog inspect --game 'arena --bug' arena.steplog --step 1400/);
});

test("the tree marks what a step changed and what differs, and opens by keys", async (t) => {
  const page = await open(t, inspect("toy.steplog --game 'toy capture=10 wound=45' --reference 'toy capture=10'"));
  assert.equal(await page.locator("#timeline .marker").count(), 10);
  assert.match(await page.textContent("#events"), /looked at the clock/);
  await page.click("#only-differing");
  assert.deepEqual(await paths(page), ["units[17].hp"]);
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await paths(page), []);
  await page.click("#only-changed");
  assert.match((await paths(page)).sort().join(), /^random[^,]*,timer,units\[[012]\]\.x$/);
  await page.click("#only-changed");
  for (const key of ["ArrowDown", "ArrowDown", "Enter", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  assert.deepEqual((await paths(page)).slice(0, 5), ["state", "units", "units[0]", "units[0].x", "units[0].hp"]);
});

test("two logs are compared with no game if they are full, and otherwise by their own hashes", async (t) => {
  for (const [detail, game] of [
    ["full", ""],
    ["fields", "--game toy"],
  ]) {
    run(`steplog record --game toy --steps 50 --detail ${detail} -o a.steplog --force`);
    run(`steplog record --game 'toy wound=20' --steps 50 --detail ${detail} -o b.steplog --force`);
    const page = await open(t, inspect(`a.steplog b.steplog ${game}`));
    await page.click("#first-difference");
    assert.deepEqual(await values(page), ["40", "39"]);
    await page.click("#forward");
    // The game has no wound, and its value must not pass for that of the second log.
    assert.deepEqual(await values(page), ["40", game ? "not known" : "39"]);
  }
});

test("a replay's values do not pass for a log's where no hash bears them out", async (t) => {
  run("steplog record --game 'toy timer=2' --steps 40 --hash-every 10 -o sparse.steplog");
  const name = inspect("sparse.steplog sparse.steplog --game 'toy wound=22 exit=27' --step 15");
  const page = await open(t, name, { address: "#step=15&field=units[17].hp" });
  assert.deepEqual(await values(page), ["40", "40"]);
  assert.match(await page.textContent("#gaps"), /no hash of this step/);
  assert.match(await page.textContent("#notes"), /does not follow sparse.steplog/);
  assert.equal(await page.locator(".unhashed").count(), 0);
  await page.keyboard.press("Shift+ArrowRight");
  assert.deepEqual(await values(page), ["not known", "not known"]);
});

test("a difference is marked in a variant's type, and under a multimap's repeated key", async (t) => {
  const page = await open(t, inspect("horde.steplog --game 'horde bug' --reference horde --step 101 --around 1"));
  await page.click("#only-differing");
  assert.deepEqual(await paths(page), ["zombies[#9000].hp", "bounty.(type)", "loot[5]"]);
});

test("where the log's values cannot be had, its fingerprints mark the fields", async (t) => {
  run("steplog record --game 'toy insert=30' --steps 50 -o inserted.steplog");
  const page = await open(t, inspect("inserted.steplog --game toy"));
  await page.click("#timeline .failure");
  assert.equal(await page.textContent("#details h2"), "units");
  assert.deepEqual(await values(page), ["not known", "40 elements"]);
  assert.match(await page.textContent("#gaps"), /comes from fingerprints/);
  assert.equal(await page.textContent("#only-differing"), "not compared");
});

test("a crash opens at the last state, and has the input of the fatal step", async (t) => {
  run("STEPLOG_RECORD=crash.steplog toy abort=21 || true");
  const page = await open(t, inspect("crash.steplog --game 'toy abort=21'"));
  assert.equal(await page.textContent("#verdict"), "crashed");
  assert.equal(await page.textContent("#step"), "step 20");
  await page.click("#timeline .failure");
  assert.match(await page.textContent("#inputs"), /left: true/);
  assert.match(await page.textContent("#gaps"), /state after this step is not known/);
});

test("with no game, a page has the keyframe and the watched fields", async (t) => {
  run("steplog record --game 'toy wound=38' --steps 50 --keyframe-every 40 --watch 'units[17].hp' -o watched.steplog");
  const page = await open(t, inspect("watched.steplog"));
  assert.equal(await page.textContent("#step"), "step 39");
  assert.match(await row(page, "units").textContent(), /40 elements/);
  await row(page, "watched.units[17].hp").click();
  await page.keyboard.press("Shift+ArrowLeft");
  assert.deepEqual(await values(page), ["40"]);
});

test("ten thousand entities take few elements, and are found by id, column and value", async (t) => {
  const name = inspect("horde.steplog --game 'horde bug' --reference horde --around 5");
  assert.ok(sizeOf(name) < 2 ** 21);
  const page = await open(t, name);
  await page.click("#first-difference");
  assert.equal(await page.textContent("#details h2"), "zombies[#9000].hp");
  assert.ok(await row(page, "zombies[#9000].hp").isVisible());
  assert.match(await row(page, "zombies[#9000].kind").textContent(), /walker/);
  assert.ok((await page.locator("*").count()) < 500);
  await page.keyboard.press("/");
  await page.keyboard.type("zombies[].hp");
  assert.equal(await page.textContent("#gaps"), "10000 fields match.");
  await page.keyboard.type("=39");
  assert.deepEqual(await paths(page), ["zombies[#9000].hp"]);
  await choose(page, "huge");
  assert.equal((await values(page))[0], "18446744073709551615");
  await choose(page, "debt");
  assert.equal((await values(page))[0], "-9007199254740993");
});

test("a recording's text stays text", async (t) => {
  const hostile = "</script><img src=x onerror=document.title=1><!--{data}";
  write("script", JSON.stringify({ input: { shout: hostile } }));
  run("steplog record --game horde --inputs script -o '<b>.steplog'");
  const page = await open(t, inspect("'<b>.steplog' --game horde"));
  await page.fill("#search", "shout");
  assert.deepEqual(await paths(page), ["shouts", `shouts["${hostile}"]`, "input.shout"]);
  for (const part of ["#events", "#inputs", "#tree"]) assert.ok((await page.textContent(part)).includes(hostile), part);
  assert.equal(await page.title(), "steplog: <b>.steplog in horde");
  assert.equal(await page.locator("img").count(), 0);
});

test("the page fits a narrow window, and its text has contrast in light and dark", async (t) => {
  const backgrounds = [];
  for (const colorScheme of ["light", "dark"]) {
    const page = await open(t, arena, { colorScheme, viewport: { width: 360, height: 700 } });
    await page.click("#first-difference");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    const least = await page.locator("h1 span, h2, .row span, .row b, td, p, #scale span").evaluateAll((nodes) => {
      const linear = (part) => (part <= 10 ? part / 3294 : ((part / 255 + 0.055) / 1.055) ** 2.4);
      const light = (color) =>
        [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => sum + weight * linear(color.match(/\d+/g)[i]), 0.05);
      const behind = (node) => {
        const color = getComputedStyle(node).backgroundColor;
        return color.startsWith("rgba") ? behind(node.parentElement) : color;
      };
      const ratios = nodes.map((node) => light(getComputedStyle(node).color) / light(behind(node)));
      return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
    });
    assert.ok(least >= 4, `${colorScheme}: ${least}`);
    backgrounds.push(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  }
  assert.notEqual(...backgrounds);
});
