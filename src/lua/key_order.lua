-- Replaces `pairs` and `next` under `steplog check`. Their order then depends on no address and no seed, so that the
-- command can vary just that.

-- It returns 0 for the pinned order, and takes note of the line that has called.
local variant_here = ...
local real_pairs, real_next = pairs, next
local first, last = {}, {}

local function comes_before(a, b)
  if type(a) ~= type(b) then
    return type(a) < type(b)
  end
  return a == false and b == true or type(a) ~= "boolean" and a < b
end

local is_plain = { number = true, string = true, boolean = true }

local function summary(value, levels)
  if type(value) ~= "table" or levels == 0 then
    return is_plain[type(value)] and tostring(value) or type(value)
  end
  local entries = {}
  for key, held in real_next, value do
    entries[#entries + 1] = summary(key, 0) .. "=" .. summary(held, levels - 1)
  end
  table.sort(entries)
  return table.concat(entries, ",")
end

-- Objects that are alike down to two levels are left in an order that depends on their addresses.
local function sort_by_contents(objects)
  local summaries = { {}, {} }
  table.sort(objects, function(a, b)
    for levels, known in ipairs(summaries) do
      known[a], known[b] = known[a] or summary(a, levels), known[b] or summary(b, levels)
      if known[a] ~= known[b] then
        return known[a] < known[b]
      end
    end
    return false
  end)
end

-- Returns a table that leads from each key to the next, or nil if Lua's own order is the same in every run.
local function plan(subject, name)
  local length = 0
  while rawget(subject, length + 1) ~= nil do
    length = length + 1
  end
  local keys, objects, are_numbers = {}, {}, true
  for key in real_next, subject do
    local kind = type(key)
    are_numbers = are_numbers and kind == "number"
    if kind ~= "number" or key < 1 or key > length or key % 1 ~= 0 then
      table.insert(is_plain[kind] and keys or objects, key)
    end
  end
  local count = #keys + #objects
  if are_numbers or count < 2 then
    return nil
  end
  table.sort(keys, comes_before)
  sort_by_contents(objects)
  for _, key in ipairs(objects) do
    keys[#keys + 1] = key
  end

  local variant = variant_here(name)
  local shift = variant == 2 and 1 or math.ceil(count / 2)
  local after, previous = {}, first
  for place = 1, length + count do
    local key, at = place, place - length - 1
    if place > length then
      key = keys[1 + (variant == 1 and count - 1 - at or variant > 1 and (at + shift) % count or at)]
    end
    after[previous], previous = key, key
  end
  after[previous] = last
  return after
end

-- A loop may clear entries as it goes.
local function advance(subject, key, after)
  if key == nil then
    key = first
  end
  repeat
    key = after[key]
  until rawequal(key, last) or rawget(subject, key) ~= nil
  if rawequal(key, last) then
    return nil
  end
  return key, rawget(subject, key)
end

function _G.pairs(subject)
  local class = debug.getmetatable(subject)
  local after = type(subject) == "table" and not (class and rawget(class, "__pairs")) and plan(subject, "pairs")
  if not after then
    return real_pairs(subject)
  end
  return function(_, key)
    return advance(subject, key, after)
  end, subject, nil
end

local plans = setmetatable({}, { __mode = "k" })

function _G.next(subject, key)
  if key == nil and type(subject) == "table" then
    plans[subject] = plan(subject, "next")
  end
  local after = plans[subject]
  if not after or (key ~= nil and after[key] == nil) then
    return real_next(subject, key)
  end
  return advance(subject, key, after)
end
