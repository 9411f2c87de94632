# Alone:        cmake -B build && cmake --build build --config Release
# In your game: add_subdirectory(THIS_FOLDER), then target_link_libraries(YOUR_GAME PRIVATE blockenv)
# The library is static, unless you give -DBUILD_SHARED_LIBS=ON.

cmake_minimum_required(VERSION 3.13)
project(blockenv C)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_library(blockenv blockenv.c core.c)
target_include_directories(blockenv INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_features(blockenv PRIVATE c_std_99)
set_target_properties(blockenv PROPERTIES
  C_VISIBILITY_PRESET hidden DEFINE_SYMBOL BLOCKENV_SHARED POSITION_INDEPENDENT_CODE ON)
if(WIN32)
  set_target_properties(blockenv PROPERTIES PREFIX "") # C# looks for blockenv.dll, which MinGW would prefix.
else()
  target_link_libraries(blockenv PRIVATE m)
endif()
