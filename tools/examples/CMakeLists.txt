# Builds the sources in FOLDER as example_FOLDER. The other arguments are libraries.
function(steplog_example folder)
  steplog_sources(sources ${folder})
  add_executable(example_${folder} ${sources})
  steplog_own_target(example_${folder})
  target_link_libraries(example_${folder} PRIVATE steplog::steplog steplog::strict_float ${ARGN})
endfunction()

find_package(Threads REQUIRED)
steplog_example(pipeline Threads::Threads)
steplog_example(rollback)

# The rest are built where what they need is found.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

include(CheckLanguage)
check_language(C)
if(CMAKE_C_COMPILER AND TARGET steplog::c)
  enable_language(C)
  foreach(folder c_game thinkers)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    add_executable(example_${folder} ${sources})
    steplog_own_target(example_${folder})
    set_target_properties(example_${folder} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
    target_link_libraries(example_${folder} PRIVATE steplog::c)
  endforeach()
endif()

steplog_find_entt_and_lua()
if(steplog_has_entt AND steplog_has_lua)
  steplog_example(entt_lua steplog::dependency_entt steplog::dependency_lua)
endif()

steplog_find(enet OPTIONAL PACKAGE enet PKG_CONFIG libenet)
if(steplog_has_enet)
  steplog_example(enet steplog::dependency_enet)
  target_compile_options(example_enet PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-g>)  # So that `why` can name the line.
endif()

# Version 3 has another API.
steplog_find(box2d OPTIONAL PACKAGE box2d TARGETS box2d::box2d PKG_CONFIG box2d)
find_file(STEPLOG_BOX2D_2_HEADER box2d/b2_world.h)
if(steplog_has_box2d AND STEPLOG_BOX2D_2_HEADER AND TARGET steplog::sdl)
  steplog_find_sdl()
  steplog_example(box2d steplog::dependency_box2d steplog::sdl)
endif()

find_path(STEPLOG_CHIPMUNK_HEADERS chipmunk/chipmunk.h)
find_library(STEPLOG_CHIPMUNK_LIBRARY chipmunk)
if(STEPLOG_CHIPMUNK_HEADERS AND STEPLOG_CHIPMUNK_LIBRARY)
  steplog_example(chipmunk "${STEPLOG_CHIPMUNK_LIBRARY}")
  target_include_directories(example_chipmunk SYSTEM PRIVATE "${STEPLOG_CHIPMUNK_HEADERS}")
endif()

find_path(STEPLOG_LIBRETRO_HEADERS libretro.h PATH_SUFFIXES libretro-common)
if(STEPLOG_LIBRETRO_HEADERS AND UNIX)
  steplog_example(libretro ${CMAKE_DL_LIBS} $<TARGET_NAME_IF_EXISTS:steplog::sdl>)
  target_include_directories(example_libretro SYSTEM PRIVATE "${STEPLOG_LIBRETRO_HEADERS}")
  target_compile_definitions(example_libretro PRIVATE $<$<TARGET_EXISTS:steplog::sdl>:EXAMPLE_HAS_WINDOW>)
endif()
