-- Collect the gems with the arrow keys, and quit with Escape.
--
--   STEPLOG_RECORD=run.steplog love tools/examples/love
--   steplog verify --game 'love tools/examples/love' run.steplog
--   steplog why --game 'love tools/examples/love --bug' run.steplog
--
-- With `--bug`, the second opal counts twice.
local World = require("world")
local session = require("session")

local world, has_bug

local function poll()
  local hands = {}
  for _, key in ipairs({ "left", "right", "up", "down" }) do
    hands[key] = not session:replaying() and love.keyboard.isDown(key)
  end
  return hands
end

function love.load(arguments)
  has_bug = arguments[1] == "--bug"
  world = World.new(session:seed())
  session:start(world)
end

function love.update(elapsed)
  for _ = 1, session:offer_elapsed(elapsed) do
    world:update(session:begin_step(poll()), has_bug)
    session:end_step(world)
  end
  if not session:running() then
    love.event.quit(session:finish().exit_code)
  end
end

function love.keypressed(key)
  if key == "escape" then
    love.event.quit()
  end
end

function love.quit()
  session:finish()
end

function love.draw()
  for _, gem in ipairs(world.gems) do
    love.graphics.setColor(gem.kind == "ruby" and { 0.9, 0.2, 0.3 } or { 0.6, 0.9, 1 })
    love.graphics.circle("fill", gem.x, gem.y, 4)
  end
  love.graphics.setColor(1, 1, 1)
  love.graphics.rectangle("line", world.player.x - 20, world.player.y - 20, 40, 40)
  love.graphics.print(("%d rubies, %d opals"):format(world.bag.ruby, world.bag.opal), 4, 4)
end
