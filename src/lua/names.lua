-- Gives names to more of the game's functions and classes, so that a state can tell them apart and load them.
-- steplog/detail/lua/names.hpp has named the globals, the modules and their fields. This adds the local variables that
-- the running calls and the game's functions can see, and what lies a few levels down in all of those.

-- `names` leads from each name to its object, and back.
local names, state, next = ...
local max_levels = 3
local libraries =
  { [_G] = true, [state] = true, [package] = true, [package.loaded] = true, [rawget(_G, "love") or _G] = true }
local found, has_several, scanned = {}, {}, {}
local scan_function

local function file_of(subject)
  return debug.getinfo(subject, "S").source:match("^@.-([^/\\]*)$")
end

local function is_class(subject)
  for key, value in next, subject do
    if key == "__index" or (type(value) == "function" and file_of(value)) then
      return true
    end
  end
end

local function consider(name, value, level)
  local is_table = type(value) == "table" and not libraries[value]
  if (type(value) == "function" and file_of(value)) or (is_table and is_class(value)) then
    has_several[name] = has_several[name] or (found[name] ~= nil and not rawequal(found[name], value))
    found[name] = value
  end
  if type(value) == "function" then
    scan_function(value)
  elseif is_table and level < max_levels then
    for key, held in next, value do
      if type(key) == "string" and key ~= "__index" then
        consider(name .. "." .. key, held, level + 1)
      end
    end
  end
end

function scan_function(subject)
  local file = not scanned[subject] and file_of(subject)
  scanned[subject] = true
  for i = 1, file and 255 or 0 do
    local name, value = debug.getupvalue(subject, i)
    if not name then
      break
    end
    consider(file .. ":" .. name, value, 1)
  end
end

for _, scope in ipairs({ _G, package.loaded }) do
  for name, value in next, scope do
    if type(name) == "string" then
      consider(name, value, 1)
    end
  end
end
for _, callback in next, rawget(_G, "love") or {} do
  if type(callback) == "function" then
    scan_function(callback)
  end
end
local call = 1
while debug.getinfo(call, "f") do
  local running = debug.getinfo(call, "f").func
  scan_function(running)
  -- A parameter holds whatever it was given, so it names nothing.
  for i = debug.getinfo(running, "u").nparams + 1, file_of(running) and 255 or 0 do
    local name, value = debug.getlocal(call, i)
    if name and name:sub(1, 1) ~= "(" then
      consider(file_of(running) .. ":" .. name, value, 1)
    end
  end
  call = call + 1
end

-- Of several names for one object, the same one must win in every run.
local sorted = {}
for name in next, found do
  sorted[#sorted + 1] = not has_several[name] and name or nil
end
table.sort(sorted, function(a, b)
  return #a < #b or (#a == #b and a < b)
end)
for _, name in ipairs(sorted) do
  if names[name] == nil then
    names[name], names[found[name]] = found[name], names[found[name]] or name
  end
end
