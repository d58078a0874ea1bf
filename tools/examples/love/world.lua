-- The simulation. It calls nothing of LOVE's.
local World = {}
World.__index = World

local kinds = { "ruby", "opal" }

function World.new(seed)
  local world =
    { dice = seed % 65537, steps = 0, player = { x = 160, y = 120 }, gems = {}, bag = { ruby = 0, opal = 0 } }
  return setmetatable(world, World)
end

-- The generator's one number is in the table, so it is hashed and saved with the rest.
function World:roll(sides)
  self.dice = (self.dice * 75 + 74) % 65537
  return self.dice % sides
end

function World:update(hands, has_bug)
  local player = self.player
  player.x = (player.x + (hands.right and 3 or 0) - (hands.left and 3 or 0)) % 320
  player.y = (player.y + (hands.down and 3 or 0) - (hands.up and 3 or 0)) % 240
  self.steps = self.steps + 1
  if #self.gems < 80 then
    table.insert(self.gems, { kind = kinds[1 + self.steps % 2], x = self:roll(320), y = self:roll(240) })
  end
  for i = #self.gems, 1, -1 do
    local gem = self.gems[i]
    if math.abs(gem.x - player.x) < 24 and math.abs(gem.y - player.y) < 24 then
      local is_doubled = has_bug and gem.kind == "opal" and self.bag.opal == 1
      self.bag[gem.kind] = self.bag[gem.kind] + (is_doubled and 2 or 1)
      table.remove(self.gems, i)
    end
  end
end

return World
