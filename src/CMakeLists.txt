include(CheckCXXSourceCompiles)

steplog_find_library_dependencies()
steplog_find(xxhash PACKAGE xxHash TARGETS xxHash::xxhash PKG_CONFIG libxxhash HEADER xxhash.h DEBIAN libxxhash-dev)
check_cxx_source_compiles("#if !defined(__x86_64__) && !defined(__i386__)\n#error\n#endif\nint main() {}" STEPLOG_IS_X86)
check_cxx_source_compiles("#ifndef __i386__\n#error\n#endif\nint main() {}" STEPLOG_IS_X86_32)

# What a game links.
steplog_sources(sources steplog/base steplog/clock steplog/state steplog/input steplog/image steplog/log steplog/session
                steplog/hosts steplog/hosts/terminal)
if(NOT STEPLOG_IS_X86)
  list(FILTER sources EXCLUDE REGEX "_avx2\\.cpp$")
endif()
add_library(steplog ${sources} $<TARGET_OBJECTS:steplog_c_objects>)
add_library(steplog::steplog ALIAS steplog)
steplog_own_target(steplog)
set_target_properties(steplog PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION})
target_compile_features(steplog PUBLIC cxx_std_20)
target_include_directories(steplog PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# xxHash is compiled in from its header, once for each instruction set, so it is never linked.
target_include_directories(steplog SYSTEM PRIVATE $<TARGET_PROPERTY:steplog::dependency_xxhash,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(steplog PUBLIC steplog::dependency_cereal PRIVATE steplog::dependency_zstd Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(steplog PRIVATE _FILE_OFFSET_BITS=64 $<$<BOOL:${STEPLOG_IS_X86}>:STEPLOG_HAS_AVX2_KERNELS>)
target_compile_options(steplog PRIVATE -fno-semantic-interposition)
# A step passes through a dozen small functions in each of these modules. As one unit they are inlined.
set_target_properties(steplog PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(module log session)
  steplog_sources(grouped steplog/${module})
  set_source_files_properties(${grouped} PROPERTIES UNITY_GROUP ${module})
endforeach()
set_source_files_properties(steplog/base/system.cpp PROPERTIES COMPILE_DEFINITIONS STEPLOG_VERSION="${PROJECT_VERSION}")
# These loops are the cost of a hash, so they are vectorized in a debug build too.
set_source_files_properties(steplog/base/kernels.cpp PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(steplog/base/kernels_avx2.cpp PROPERTIES COMPILE_OPTIONS "-O3;-mavx2")

# The C API is in that library, and also in a shared one of its own, for bindings and for projects with no C++.
steplog_sources(sources steplog/capi)
add_library(steplog_c_objects OBJECT ${sources})
steplog_own_target(steplog_c_objects)
set_target_properties(steplog_c_objects PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(steplog_c_objects PRIVATE .)
target_link_libraries(steplog_c_objects PRIVATE steplog::dependency_cereal)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_EXE_LINKER_FLAGS MATCHES "-static( |$)")
  add_library(steplog_c SHARED $<TARGET_OBJECTS:steplog_c_objects>)
  add_library(steplog::c ALIAS steplog_c)
  set_target_properties(steplog_c PROPERTIES EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION 1)
  target_include_directories(steplog_c INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(steplog_c PRIVATE steplog)
  target_link_options(steplog_c PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/steplog/capi/exports.map")
endif()

# The flags under which + - * / and sqrt give the same bits with every compiler and CPU. GCC fuses some
# vectorized arithmetic even with contraction off.
add_library(steplog_strict_float INTERFACE)
add_library(steplog::strict_float ALIAS steplog_strict_float)
set_target_properties(steplog_strict_float PROPERTIES EXPORT_NAME strict_float)
target_compile_options(steplog_strict_float INTERFACE
  $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-fno-fast-math -ffp-contract=off>
  $<$<COMPILE_LANG_AND_ID:C,GNU,Clang,AppleClang>:-fno-fast-math -ffp-contract=off>
  $<$<OR:$<COMPILE_LANG_AND_ID:CXX,GNU>,$<COMPILE_LANG_AND_ID:C,GNU>>:-fno-tree-vectorize>)
if(STEPLOG_IS_X86_32)
  target_compile_options(steplog_strict_float INTERFACE -msse2 -mfpmath=sse)
  # The x87 would round Random's doubles twice.
  set_source_files_properties(steplog/base/random.cpp PROPERTIES COMPILE_OPTIONS "-msse2;-mfpmath=sse")
endif()

# The terminal host needs nothing more, so it is in the library. This is only its name.
add_library(steplog_terminal INTERFACE)
add_library(steplog::terminal ALIAS steplog_terminal)
set_target_properties(steplog_terminal PROPERTIES EXPORT_NAME terminal)
target_link_libraries(steplog_terminal INTERFACE steplog)

if(STEPLOG_WITH_SDL)
  steplog_find_sdl()
endif()
if(steplog_has_sdl)
  steplog_sources(sources steplog/hosts/sdl)
  add_library(steplog_sdl ${sources})
  add_library(steplog::sdl ALIAS steplog_sdl)
  steplog_own_target(steplog_sdl)
  set_target_properties(steplog_sdl PROPERTIES EXPORT_NAME sdl POSITION_INDEPENDENT_CODE ON
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION})
  target_link_libraries(steplog_sdl PUBLIC steplog steplog::dependency_sdl)
endif()

# What the command line is made of. It is not installed.
if(STEPLOG_BUILD_CLI)
  steplog_find(json PACKAGE nlohmann_json TARGETS nlohmann_json::nlohmann_json PKG_CONFIG nlohmann_json DEBIAN nlohmann-json3-dev)
  steplog_find(fmt PACKAGE fmt TARGETS fmt::fmt PKG_CONFIG fmt DEBIAN libfmt-dev)
  steplog_find(png PACKAGE PNG TARGETS PNG::PNG PKG_CONFIG libpng DEBIAN libpng-dev)
  steplog_sources(sources steplog/diff steplog/driver steplog/analysis steplog/analysis/check
                  steplog/analysis/minimize steplog/report)
  add_library(steplog_analysis STATIC ${sources})
  steplog_own_target(steplog_analysis)
  target_compile_definitions(steplog_analysis PRIVATE _FILE_OFFSET_BITS=64)
  target_link_libraries(steplog_analysis PUBLIC steplog steplog::dependency_json steplog::dependency_fmt Threads::Threads
                                         PRIVATE steplog::dependency_png)
endif()
