# GCC for a Cortex-M4F, or with -DCPU=cortex-m3 for a chip without an FPU.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CPU)
set(CPU cortex-m4 CACHE STRING "cortex-m4 or cortex-m3")

set(CMAKE_C_FLAGS_INIT "-mthumb -mcpu=${CPU}")
if(CPU STREQUAL cortex-m4)
  string(APPEND CMAKE_C_FLAGS_INIT " -mfpu=fpv4-sp-d16 -mfloat-abi=hard")
endif()
