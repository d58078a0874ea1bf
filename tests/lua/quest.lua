-- A game with one planted bug for each argument. The line of each has its name in a comment, for the tests to find.
local steplog = require("steplog")

setmetatable(_G, {
  __index = function(_, name)
    error("there is no global called " .. name)
  end,
})

local bug = arg[1]
local rain = 0

local function plant_bug(world)
  if bug == "pairs" then
    local share = 0
    for name in pairs(world.loot) do -- pairs
      share = share + 1
      world.loot[name] = world.loot[name] + share
    end
  elseif bug == "next" then
    world.target = next(world.loot) -- next
  elseif bug == "objects" or bug == "twins" then
    for i = 1, 12 do
      world.party[i] = { hp = 1.5, place = { x = bug == "twins" and 0 or i } }
    end
    local members, share = {}, 0
    for _, member in ipairs(world.party) do
      members[member] = true
    end
    for member in pairs(members) do -- objects
      share = share + 1
      member.hp = member.hp + share
    end
  elseif bug == "random" then
    local luck = math.random(1000) -- random
    world.loot.gold = world.loot.gold + luck
  elseif bug == "clock" then
    local now = os.time() -- clock
    world.loot.wood = now % 100000
  elseif bug == "local" then
    world.loot.iron = rain -- local
  elseif bug == "rule" then
    world.loot.gold = world.loot.gold + 2 -- rule
  elseif bug == "coroutine" then
    coroutine.wrap(function()
      world.loot.silk = 0 -- coroutine
    end)()
  elseif bug == "crash" then
    world.loot.maize = world.loot.maize + 1 -- crash
  end
end

local function update(world, hands)
  world.day, rain = world.day + 1, rain + 1
  for name, count in pairs(world.loot) do -- Its order does no harm.
    world.loot[name] = count + hands.dig
  end
  if world.day % 9 == 0 then
    table.insert(world.party, { hp = 10.5, leader = world.party[1] })
  end
  if world.day == 40 then
    plant_bug(world)
  end
end

local session = steplog.session("quest", 30)
local world = { day = 0, loot = { gold = 0, wood = 0, iron = 0, salt = 0, silk = 0 }, party = {} }
session:start(world)
while session:running() and (session:replaying() or world.day < 60) do
  update(world, (session:begin_step({ dig = world.day % 3, rest = false }, world)))
  session:end_step(world)
end
os.exit(session:finish().exit_code, true)
