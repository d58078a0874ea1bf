-- Finds the lines of one step for `steplog check` and `steplog why`. docs/protocol.md describes the exchange.
-- It reports each line that changes one of the fields that differ, each that draws from a global generator,
-- and each that goes through a table whose keys are tables.

-- `stack_from(level)` returns the calls from that level outwards, as the command reads them.
local request, stack_from, next = ...
local max_lines, max_events = 2000000, 100000

local output, step, rest = request:match("^([^\n]*)\n([^\n]*)(.*)$")
local fields = {}
for line in rest:gmatch("[^\n]+") do
  local parts = {}
  for part in line:gmatch("[^\t]+") do
    parts[#parts + 1] = part
  end
  fields[#fields + 1] = { parts = parts, path = line:gsub("\t%[", "["):gsub("\t", ".") }
end

local function describe(value, levels)
  if type(value) ~= "table" or levels == 0 then
    return type(value) == "number" and ("%.17g"):format(value) or tostring(value)
  end
  local entries = {}
  for key, held in next, value do
    entries[#entries + 1] = tostring(key) .. "=" .. describe(held, levels - 1)
  end
  table.sort(entries)
  return table.concat(entries, ",")
end

-- Follows a path as far as it leads. `[]` stands for every element.
local function describe_at(value, parts, at)
  local part = parts[at]
  if not part or type(value) ~= "table" then
    return describe(value, 1)
  end
  if part == "[]" then
    local all = {}
    for _, element in next, value do
      all[#all + 1] = describe_at(element, parts, at + 1)
    end
    return table.concat(all, ";")
  end
  local key = part:match('^%["(.*)"%]$') or tonumber(part:match("^%[(.*)%]$") or "") or part
  if rawget(value, key) == nil and (part == "size" or part == "keys") then
    return describe(value, 1)
  end
  return describe_at(rawget(value, key), parts, at + 1)
end

local state, running_line, generators, events
local lines_left = max_lines

local function note(kind, subject)
  if running_line and #events < max_events then
    events[#events + 1] = kind .. "\t" .. subject .. running_line .. "\n"
  end
end

local function note_changes()
  for _, field in ipairs(state and fields or {}) do
    local before = field.text
    field.text = describe_at(state, field.parts, 1)
    if before and before ~= field.text then
      note("write", field.path)
    end
  end
end

local function has_table_for_key(subject)
  for key in next, type(subject) == "table" and subject or {} do
    if type(key) == "table" then
      return true
    end
  end
end

local function on_event(event)
  lines_left = lines_left - 1
  if lines_left < 0 or not events then
    running_line = nil
    return debug.sethook()
  end
  note_changes()
  if event == "call" or event == "tail call" then
    local called = debug.getinfo(2, "f").func
    if called == pairs and has_table_for_key((select(2, debug.getlocal(2, 1)))) then
      note("object order", "a table whose keys are tables")
    end
    -- Lua 5.4 has a hook for each coroutine. A function from `coroutine.wrap` keeps its coroutine as an upvalue.
    local _, resumed = debug.getupvalue(called, 1)
    resumed = called == coroutine.resume and select(2, debug.getlocal(2, 1)) or resumed
    if type(resumed) == "thread" then
      debug.sethook(resumed, on_event, "clr")
    end
    return generators[called] and note("generator", generators[called])
  end
  -- After a return, the rest of the calling line runs.
  running_line = stack_from(event == "line" and 2 or 3)
end

local function begin()
  local love = rawget(_G, "love")
  generators = { [math.random] = "math.random" }
  if love and love.math then
    generators[love.math.random], generators[love.math.randomNormal] = "love.math.random", "love.math.randomNormal"
  end
  events = {}
  note_changes()
  debug.sethook(on_event, "clr")
end

if step == "" then
  begin()
end

-- The Session calls this with the index of a step as that begins, and with the state as it ends or the run starts.
return function(moment)
  if type(moment) == "number" then
    return moment == tonumber(step) and begin()
  end
  if events then
    debug.sethook()
    note_changes()
    local file = assert(io.open(output, "w"))
    file:write(table.concat(events))
    file:close()
    events = nil
  end
  state = moment
end
