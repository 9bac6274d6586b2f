# For each model in this folder, say "tyre", there are two libraries. Link one of them:
#
#     add_subdirectory(THIS_FOLDER)
#     target_link_libraries(firmware PRIVATE tyre_model)      # the built-in model alone
#     target_link_libraries(firmware PRIVATE tyre_loadable)   # with tyre_load
#
# They define the model, so none of your files does. Built by itself, this folder makes the examples.
cmake_minimum_required(VERSION 3.18)
project(lvqstream_export LANGUAGES C)

function(lvqstream_library target name)
  string(TOUPPER "${name}" upper)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${target}.c")
  file(CONFIGURE OUTPUT "${source}" @ONLY
       CONTENT "#define @upper@_DEFINE_MODEL\n#include \"@name@_model.h\"\n")
  add_library(${target} STATIC EXCLUDE_FROM_ALL "${source}")
  target_include_directories(${target} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_features(${target} PRIVATE c_std_99)  # a project in C++ alone knows no C
  if(target STREQUAL "${name}_loadable")
    target_compile_definitions(${target} PUBLIC ${upper}_LOADABLE)
  endif()
  if(CMAKE_C_COMPILER_ID MATCHES "^(GNU|Clang)$" AND NOT MSVC)
    # The same bits on every target, and no flash for the calls that a program does not make.
    target_compile_options(${target} PRIVATE -ffp-contract=off -ffunction-sections -fdata-sections)
    if(NOT APPLE)
      target_link_options(${target} INTERFACE LINKER:--gc-sections)
    endif()
  endif()
endfunction()

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set(examples ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
  endif()
else()
  set(examples OFF)
endif()

file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "*_model.h")
foreach(header IN LISTS headers)
  string(REGEX REPLACE "_model\\.h$" "" name "${header}")
  file(STRINGS "${header}" stamp LIMIT_COUNT 1)
  if(NOT stamp MATCHES "lvqstream export")
    continue()  # a header of someone else's
  endif()
  lvqstream_library(${name}_model ${name})
  lvqstream_library(${name}_loadable ${name})
  if(examples AND CMAKE_CROSSCOMPILING)
    add_executable(${name}_four_wheels four_wheels/${name}_four_wheels.c four_wheels/board_mps2.c)
    target_link_libraries(${name}_four_wheels PRIVATE ${name}_loadable)
    target_link_options(${name}_four_wheels PRIVATE
                        -nostartfiles "-T${CMAKE_CURRENT_SOURCE_DIR}/four_wheels/mps2.ld")
  elseif(examples)
    add_executable(${name}_example ${name}_example.c)
  endif()
endforeach()
