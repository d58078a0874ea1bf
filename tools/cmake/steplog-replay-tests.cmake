# steplog_add_replay_tests(TARGET game DIRECTORY recordings [COMMON_FIELDS] [GAME_ARGS ...] [VERIFY_ARGS ...])
#
# Makes a CTest test of each .steplog under the directory, named "replay/TARGET/PATH" and labelled "replay".
# A recording that is added later gets its test at the next build. With COMMON_FIELDS, a recording passes
# if the fields that it shares with the game match.
function(steplog_add_replay_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "COMMON_FIELDS" "TARGET;DIRECTORY" "GAME_ARGS;VERIFY_ARGS")
  if(NOT arg_TARGET OR NOT arg_DIRECTORY OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: steplog_add_replay_tests(TARGET game DIRECTORY recordings [COMMON_FIELDS] [GAME_ARGS ...] [VERIFY_ARGS ...])")
  endif()
  get_filename_component(folder "${arg_DIRECTORY}" ABSOLUTE)
  file(GLOB_RECURSE recordings FOLLOW_SYMLINKS CONFIGURE_DEPENDS RELATIVE "${folder}"
       "${folder}/*.[sS][tT][eE][pP][lL][oO][gG]")
  # With no recordings there is one test, of the folder, which fails.
  if(NOT recordings)
    set(recordings .)
  endif()
  # Where steplog is part of the project, the command is built even if its folder is left out of "all".
  if(TARGET steplog_cli)
    add_dependencies(${arg_TARGET} steplog_cli)
  endif()

  if(arg_COMMON_FIELDS)
    list(APPEND arg_VERIFY_ARGS --common-fields)
  endif()
  set(words "$<TARGET_FILE:${arg_TARGET}>" ${arg_GAME_ARGS})
  list(JOIN words "\" \"" game)
  foreach(recording IN LISTS recordings)
    set(name "replay/${arg_TARGET}/${recording}")
    add_test(NAME "${name}" COMMAND steplog::cli verify --game "\"${game}\"" ${arg_VERIFY_ARGS} "${folder}/${recording}")
    set_tests_properties("${name}" PROPERTIES LABELS replay)
  endforeach()
endfunction()
