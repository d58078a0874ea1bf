-- A game that uses the C API through LuaJIT's FFI. Its arguments are the header, the library, and what a step adds.
local ffi = require("ffi")
ffi.cdef(assert(io.open(arg[1])):read("*a"))
local steplog = ffi.load(arg[2])

local function must(status)
  assert(status == steplog.STEPLOG_OK, ffi.string(steplog.steplog_message()))
end
local function sized(type)
  return ffi.new(type, { struct_size = ffi.sizeof(type) })
end

local score, push = ffi.new("int32_t[1]"), ffi.new("uint8_t[1]")
local state, input = sized("steplog_value"), sized("steplog_value")
state.visit = function(_, visitor)
  steplog.steplog_visit_number(visitor, "score", steplog.STEPLOG_I32, score)
end
input.data, input.bytes = push, 1

jit.off() -- Compiled code may not call a function that calls back.
local options, session, result = sized("steplog_options"), ffi.new("steplog_session*[1]"), sized("steplog_result")
must(steplog.steplog_environment_options(options, "ffi", 60, 60))
must(steplog.steplog_session_create(options, session))
must(steplog.steplog_start(session[0], state))
while steplog.steplog_running(session[0]) ~= 0 do
  must(steplog.steplog_begin_step(session[0], input, nil))
  score[0] = score[0] + push[0] + tonumber(arg[3])
  must(steplog.steplog_end_step(session[0], state))
end
must(steplog.steplog_finish(session[0], result))
steplog.steplog_session_destroy(session[0])
os.exit(result.exit_code)
