# What every target of this project is built with. None of it reaches a project that links steplog.
function(steplog_own_target target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON)
  if(MSVC)
    # C4068 and C5030 are about GCC's pragmas and attributes, which are only hints.
    target_compile_options(${target} PRIVATE /W4 /wd4068 /wd5030 /permissive- /utf-8 /bigobj /Zc:preprocessor
                                             $<$<BOOL:${STEPLOG_WERROR}>:/WX>)
    target_compile_definitions(${target} PRIVATE NOMINMAX _CRT_SECURE_NO_WARNINGS)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion
                                             $<$<BOOL:${STEPLOG_WERROR}>:-Werror>)
  endif()
  # GCC 12 warns falsely of overlap in its own std::string, and of optionals that are tested before use.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized)
  endif()
endfunction()

# A module that an interpreter loads from FOLDER. It holds the library, and exports none of it.
function(steplog_binding_target target folder)
  steplog_own_target(${target})
  steplog_find_library_dependencies()
  set_target_properties(${target} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${folder}" CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${target} PRIVATE steplog)
  target_link_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
endfunction()

# Lists the sources of modules. A file that ends in _posix or _windows is built only there.
function(steplog_sources result)
  set(all)
  foreach(folder IN LISTS ARGN)
    file(GLOB found CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp")
    list(APPEND all ${found})
  endforeach()
  if(WIN32)
    list(FILTER all EXCLUDE REGEX "_posix\\.cpp$")
  else()
    list(FILTER all EXCLUDE REGEX "_windows\\.cpp$")
  endif()
  set(${result} ${all} PARENT_SCOPE)
endfunction()

# Compiles the sources in some folders of a target as one unit, named GROUP. Most of the time of a build goes to the
# templates that its units share, so this is several times faster. Names in unnamed namespaces must then be unique
# within the group. Files for Windows stay apart, because windows.h defines macros such as `near` and `small`.
function(steplog_unity_group target group)
  steplog_sources(sources ${ARGN})
  target_sources(${target} PRIVATE ${sources})
  list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${STEPLOG_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
endfunction()

# Builds files into a target. The file web/report.css becomes the std::string_view NAMESPACE::report_css, which HEADER
# must declare.
function(steplog_embed target namespace header)
  set(code "#include \"${header}\"\n\nnamespace ${namespace} {\n")
  foreach(file IN LISTS ARGN)
    get_filename_component(name "${file}" NAME)
    string(MAKE_C_IDENTIFIER "${name}" name)
    file(READ "${file}" digits HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${digits}")
    string(APPEND code "constexpr char ${name}_bytes[] = {${bytes}};\n"
                       "const std::string_view ${name}(${name}_bytes, sizeof ${name}_bytes);\n")
  endforeach()
  string(MAKE_C_IDENTIFIER "${header}" stem)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${stem}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "${code}}\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  target_sources(${target} PRIVATE "${source}")
endfunction()
