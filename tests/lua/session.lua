-- The calls of the module. test_module.py runs this with each interpreter, in an empty folder.
local steplog = require("steplog")

local function fails(text, call, ...)
  local worked, problem = pcall(call, ...)
  assert(not worked and tostring(problem):find(text, 1, true), tostring(problem))
end

local function play(options, inputs, change)
  local session, used = steplog.session("toy", 30, options), {}
  local state = { steps = 0, seed = session:seed() }
  session:start(state)
  while session:running() and #used < #inputs do
    local input, index = session:begin_step(inputs[#used + 1])
    used[#used + 1] = { input }
    state.steps = state.steps + 1
    if change then
      change(state, index, session)
    end
    session:end_step(state)
  end
  return session:finish(), used, session
end

local function zeros(count)
  local list = {}
  for i = 1, count do
    list[i] = 0
  end
  return list
end

do -- A replay gives the logged inputs, and the log's seed and tags.
  local shared = { 1 }
  local inputs = { false, 3, 0.5, "jump", { left = true, keys = { "a", "b" } }, { shared, shared }, {} }
  local _, live = play({ record = "inputs.steplog", seed = 9, tags = { level = "e1m1" }, watch = { "steps" } }, inputs)
  local result, replayed, session = play({ replay = "inputs.steplog" }, zeros(99))
  assert(result.verdict == "match" and result.exit_code == 0 and result.steps_checked == 7)
  assert(steplog.hash_state(replayed) == steplog.hash_state(live) and live[5][1] ~= inputs[5])
  assert(replayed[5][1].keys[2] == "b" and replayed[6][1][1] == replayed[6][1][2] and replayed[1][1] == false)
  assert(session:seed() == 9 and session:tags().level == "e1m1" and session:replaying() and not session:recording())
end

do -- A divergence stops the replay, and names the key.
  local result, used, session = play({ replay = "inputs.steplog" }, zeros(99), function(state, index)
    state.seed = index == 4 and 0 or state.seed
  end)
  assert(result.verdict == "diverged" and result.step == 4 and result.fields[1] == "seed" and #used == 5)
  assert(session:divergence().step == 4)
end

do -- A capture is read only in live play, also from a coroutine, and its error passes through.
  local function capturing(read)
    return function(state, _, session)
      state.got = coroutine.wrap(session.capture)(session, "dice", read)
      session:mark("rolled")
    end
  end
  play(
    { record = "captures.steplog" },
    { 0, 0 },
    capturing(function()
      return { os.clock(), "x" }
    end)
  )
  collectgarbage()
  assert(play({ replay = "captures.steplog" }, { 0, 0 }, capturing(error)).verdict == "match")
  fails(
    "no dice",
    play,
    {},
    { 0 },
    capturing(function()
      error("no dice")
    end)
  )
end

for _, restores in ipairs({ true, false }) do -- A rewind is checked.
  local session, state = steplog.session("toy", 30, { record = "rewinds.steplog", overwrite = true }), { steps = 0 }
  session:start(state)
  for count = 0, 11 do
    if count == 8 then
      state.steps = restores and 4 or 5
      session:rewind(4, state)
    end
    session:begin_step(count)
    state.steps = state.steps + 1
    session:end_step(state)
  end
  assert(session:finish(state).verdict == (restores and "match" or "nondeterministic"))
end

do -- A replay loads a keyframe into the game's table, and a flight recorder's first state.
  play({ record = "long.steplog", keyframe_every = 10 }, zeros(100))
  local session, state = steplog.session("toy", 30, { replay = "long.steplog" }), { steps = 0, seed = 0 }
  session:start(state)
  session:seek(55, state)
  assert(session:next_index() == 50 and state.steps == 50)
  play({ record = "last.steplog", keep_last_seconds = 1 }, zeros(500))
  local result, used = play({ replay = "last.steplog" }, zeros(500))
  assert(result.verdict == "match" and #used < 100)
end

steplog.hash_state({}) -- That must not fix the names.
do -- Local functions and classes have names, and userdata and outside names are not hashed.
  local Wolf, plans = {}, { night = {} }
  Wolf.__index = Wolf
  function Wolf.howl() end
  function plans.night.hunt() end
  local function rest() end
  local function run(options, plan)
    local session, state = steplog.session("toy", 30, options), { alpha = { hp = 1 } }
    rawset(_G, "camera", options.record and { target = state.alpha })
    state.alpha.image = options.record and io.stderr
    if options.first_index and options.record then
      state.pack = { setmetatable({ plan = plan }, Wolf) }
    end
    local alpha = state.alpha
    session:start(state)
    local aim = session:begin_step(setmetatable({ at = plans.night }, Wolf))
    assert(aim.howl and aim.at ~= plans.night and state.alpha == alpha)
    state.pack = state.pack or { setmetatable({ plan = plan }, Wolf) }
    session:end_step(state)
    return session:finish().verdict, state.pack[1]
  end
  run({ record = "wolves.steplog" }, rest)
  assert(run({ replay = "wolves.steplog" }, rest) == "match")
  assert(run({ replay = "wolves.steplog" }, plans.night.hunt) == "diverged")
  run({ record = "later.steplog", first_index = 5 }, plans.night.hunt)
  local verdict, wolf = run({ replay = "later.steplog" })
  assert(verdict == "match" and wolf.plan == plans.night.hunt and wolf.howl)
end

do -- Trouble with recording does not stop the game.
  local result, used, session = play({ record = "keys.steplog" }, zeros(6), function(state, index)
    state[{}] = index == 3 or nil
  end)
  assert(result.verdict == "error" and #used == 6 and session:error():find("known only by its address"))
end

do -- Time becomes steps, and the steps so far can be saved.
  local session = steplog.session("toy", 30, { record = "time.steplog", recent_steps = 4 })
  fails("call start first", session.begin_step, session, 0)
  session:start({})
  assert(session:offer_elapsed(0.075) == 2 and math.abs(session:blend() - 0.25) < 1e-6)
  session:begin_step(nil)
  session:end_step({ 1 })
  assert(session:hash_of(0) == steplog.hash_state({ 1 }) and session:hash_of(1) == nil)
  assert(session:save_log("copy.steplog") and select(2, session:save_log("copy.steplog")):find("copy.steplog"))
  fails("with a colon", session.running)
  fails("the state must be a table", session.end_step, session, 3)
end

fails("no option called 'hash_evry'", steplog.session, "toy", 30, { hash_evry = 2 })
fails("hash_every must be a whole number", steplog.session, "toy", 30, { hash_every = 1.5 })
fails("the option watch must be a table", steplog.session, "toy", 30, { watch = "x" })
fails("none.steplog", steplog.session, "toy", 30, { replay = "none.steplog" })
if rawget(_G, "jit") then
  fails("FFI", steplog.hash_state, { require("ffi").new("int[1]") })
end
print("done")
