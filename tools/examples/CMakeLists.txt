# Builds FOLDER/main.cpp as example_FOLDER. The other arguments are libraries.
function(steplog_example folder)
  add_executable(example_${folder} ${folder}/main.cpp)
  steplog_own_target(example_${folder})
  target_link_libraries(example_${folder} PRIVATE steplog::steplog steplog::strict_float ${ARGN})
endfunction()

find_package(Threads REQUIRED)
steplog_example(pipeline Threads::Threads)
steplog_example(rollback)
