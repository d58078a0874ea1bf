-- Makes the inputs that no log has: the default one, and those of an input script.

local inputs = {}

local function is_list_of_things(list)
  return #list > 0 and type(list[1]) ~= "number" and type(list[1]) ~= "boolean"
end

-- Returns an input like `example` in which nothing is pressed.
function inputs.default(example, depth)
  local zeros = { boolean = false, number = 0, string = "" }
  depth = depth or 0
  if type(example) ~= "table" then
    return type(example) == "number" and math.type and math.type(example) == "float" and 0.0 or zeros[type(example)]
  end
  local zeroed = setmetatable({}, getmetatable(example))
  if depth < 16 and not is_list_of_things(example) then
    for key, value in next, example do
      rawset(zeroed, key, inputs.default(value, depth + 1))
    end
  end
  return zeroed
end

-- JSON spells a table whose keys are not all names as a list of keys and values.
local function as_table(given)
  local entries = {}
  for _, entry in ipairs(given) do
    if type(entry) ~= "table" or entry.key == nil or entry.value == nil then
      return given
    end
    entries[entry.key] = entry.value
  end
  return #given > 0 and entries or given
end

-- JSON has no such numbers, so a script spells them as text.
local special_numbers = { inf = math.huge, ["-inf"] = -math.huge, nan = 0 / 0 }

local function merge(given, default, path)
  if type(given) == "string" and type(default) == "number" then
    return special_numbers[given:match("^nan:") and "nan" or given]
      or error(("%s: expected a number, found %q"):format(path, given), 0)
  elseif type(given) ~= "table" then
    return given
  end
  local merged = type(default) == "table" and default or {}
  for key, value in next, as_table(given) do
    rawset(merged, key, merge(value, rawget(merged, key), path .. "." .. tostring(key)))
  end
  return merged
end

-- Returns a script's input, with the defaults for what it leaves out.
function inputs.completed(given, example)
  return merge(given, inputs.default(example), "input")
end

return inputs
