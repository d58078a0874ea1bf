# The native half of the Python package. `pip install` comes here through pyproject.toml.

# tools/setup puts a Python there that has all that the tests need.
if(NOT Python_EXECUTABLE AND EXISTS "${PROJECT_SOURCE_DIR}/.cache/python/bin/python")
  set(Python_EXECUTABLE "${PROJECT_SOURCE_DIR}/.cache/python/bin/python")
endif()
if(NOT Python_EXECUTABLE)
  return()
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m pybind11 --includes OUTPUT_VARIABLE includes COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(includes UNIX_COMMAND "${includes}")
list(TRANSFORM includes REPLACE "^-I" "")

Python_add_library(steplog_python MODULE WITH_SOABI)
steplog_unity_group(steplog_python python native)
steplog_binding_target(steplog_python "${PROJECT_BINARY_DIR}/python/steplog")
set_target_properties(steplog_python PROPERTIES OUTPUT_NAME _native STEPLOG_PYTHON "${Python_EXECUTABLE}")
target_include_directories(steplog_python SYSTEM PRIVATE ${includes})

if(SKBUILD)
  install(TARGETS steplog_python LIBRARY DESTINATION steplog)
  # The command finds the probe from its own place.
  install(TARGETS steplog_cli RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  if(TARGET steplog_probe)
    install(TARGETS steplog_probe LIBRARY DESTINATION "${SKBUILD_DATA_DIR}/lib/steplog")
  endif()
else()
  # With these, PYTHONPATH=build/python gives the whole package.
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" steplog/*.py)
  foreach(source IN LISTS sources)
    configure_file(${source} "${PROJECT_BINARY_DIR}/python/${source}" COPYONLY)
  endforeach()
endif()
