include(CheckCXXSourceCompiles)

steplog_find_library_dependencies()
steplog_find(xxhash PACKAGE xxHash TARGETS xxHash::xxhash PKG_CONFIG libxxhash HEADER xxhash.h DEBIAN libxxhash-dev)
check_cxx_source_compiles("#if defined(_MSC_VER) || (!defined(__x86_64__) && !defined(__i386__))\n#error\n#endif\nint main() {}" STEPLOG_IS_X86)
check_cxx_source_compiles("#ifndef __i386__\n#error\n#endif\nint main() {}" STEPLOG_IS_X86_32)

# What a game links.
add_library(steplog $<TARGET_OBJECTS:steplog_c_objects>)
steplog_unity_group(steplog values base os clock image input value reflect fingerprint archive compare)
steplog_unity_group(steplog visit visit)
steplog_unity_group(steplog layout layout)
# A step passes through a dozen small functions in each of the next two groups, which are inlined within the group.
steplog_unity_group(steplog log log log/v1)
steplog_unity_group(steplog session protocol session session/input session/record session/remote session/replay
                    session/stages)
steplog_unity_group(steplog peers session/peers)
# A game that owns its loop links nothing of the next three groups, and a game with no host links only the first.
steplog_unity_group(steplog run run)
steplog_unity_group(steplog host host host/terminal)
steplog_unity_group(steplog recover recover)
add_library(steplog::steplog ALIAS steplog)
steplog_own_target(steplog)
set_target_properties(steplog PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION})
target_compile_features(steplog PUBLIC cxx_std_20)
target_include_directories(steplog PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(steplog PRIVATE .)
# xxHash is compiled in from its header, once for each instruction set, so it is never linked.
target_include_directories(steplog SYSTEM PRIVATE $<TARGET_PROPERTY:steplog::dependency_xxhash,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(steplog PUBLIC steplog::dependency_cereal PRIVATE steplog::dependency_zstd Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(steplog PRIVATE _FILE_OFFSET_BITS=64 $<$<BOOL:${STEPLOG_IS_X86}>:STEPLOG_HAS_AVX2_KERNELS>)
if(NOT MSVC AND NOT APPLE)
  target_compile_options(steplog PRIVATE -fno-semantic-interposition)
endif()
set_source_files_properties(os/system.cpp PROPERTIES COMPILE_DEFINITIONS STEPLOG_VERSION="${PROJECT_VERSION}")
# These loops are the cost of a hash, so they are vectorized in a debug build too.
if(NOT MSVC)
  set_source_files_properties(base/kernels.cpp PROPERTIES COMPILE_OPTIONS -O3)
  set_source_files_properties(base/kernels_avx2.cpp PROPERTIES COMPILE_OPTIONS "-O3;-mavx2")
endif()
if(NOT STEPLOG_IS_X86)
  set_source_files_properties(base/kernels_avx2.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()

# The C API is in that library, and also in a shared one of its own, for bindings and for projects with no C++.
add_library(steplog_c_objects OBJECT)
steplog_unity_group(steplog_c_objects capi capi)
steplog_own_target(steplog_c_objects)
set_target_properties(steplog_c_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(steplog_c_objects PRIVATE . include)
target_link_libraries(steplog_c_objects PRIVATE steplog::dependency_cereal)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_EXE_LINKER_FLAGS MATCHES "-static( |$)")
  add_library(steplog_c SHARED $<TARGET_OBJECTS:steplog_c_objects>)
  add_library(steplog::c ALIAS steplog_c)
  set_target_properties(steplog_c PROPERTIES EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION 1)
  target_include_directories(steplog_c INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(steplog_c PRIVATE steplog)
  target_link_options(steplog_c PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/capi/exports.map")
  # The whole C API as plain declarations, for an FFI that has no preprocessor.
  set(ffi_header "${PROJECT_BINARY_DIR}/include/steplog/steplog_ffi.h")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include/steplog")
  add_custom_command(OUTPUT "${ffi_header}" DEPENDS include/steplog/steplog.h include/steplog/peer.h
    COMMAND "${CMAKE_CXX_COMPILER}" -x c -E -P -DSTEPLOG_FFI "-I${CMAKE_CURRENT_SOURCE_DIR}/include"
            "${CMAKE_CURRENT_SOURCE_DIR}/include/steplog/peer.h" -o "${ffi_header}")
  # As a mere source of steplog_c, which compiles nothing itself, Ninja would not make it.
  add_custom_target(steplog_ffi_header DEPENDS "${ffi_header}")
  add_dependencies(steplog_c steplog_ffi_header)
endif()

# The flags under which + - * / and sqrt give the same bits with every compiler and CPU. GCC fuses some
# vectorized arithmetic even with contraction off.
add_library(steplog_strict_float INTERFACE)
add_library(steplog::strict_float ALIAS steplog_strict_float)
set_target_properties(steplog_strict_float PROPERTIES EXPORT_NAME strict_float)
target_compile_options(steplog_strict_float INTERFACE
  $<$<OR:$<COMPILE_LANG_AND_ID:CXX,MSVC>,$<COMPILE_LANG_AND_ID:C,MSVC>>:/fp:strict>
  $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-fno-fast-math -ffp-contract=off>
  $<$<COMPILE_LANG_AND_ID:C,GNU,Clang,AppleClang>:-fno-fast-math -ffp-contract=off>
  $<$<OR:$<COMPILE_LANG_AND_ID:CXX,GNU>,$<COMPILE_LANG_AND_ID:C,GNU>>:-fno-tree-vectorize>)
if(STEPLOG_IS_X86_32)
  target_compile_options(steplog_strict_float INTERFACE -msse2 -mfpmath=sse)
  # The x87 would round Random's doubles twice.
  set_source_files_properties(base/random.cpp PROPERTIES COMPILE_OPTIONS "-msse2;-mfpmath=sse")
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
  add_library(steplog_sdl)
  steplog_unity_group(steplog_sdl sdl host/sdl)
  add_library(steplog::sdl ALIAS steplog_sdl)
  steplog_own_target(steplog_sdl)
  set_target_properties(steplog_sdl PROPERTIES EXPORT_NAME sdl POSITION_INDEPENDENT_CODE ON
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION})
  target_include_directories(steplog_sdl PRIVATE .)
  target_link_libraries(steplog_sdl PUBLIC steplog steplog::dependency_sdl)
endif()
