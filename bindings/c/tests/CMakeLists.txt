# The tests, built as a game would build against the installed package.
cmake_minimum_required(VERSION 3.16)
project(foreknow_tests C CXX)
find_package(Foreknow 0.1 REQUIRED)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Werror -g -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
add_link_options(-fsanitize=address,undefined -pthread)

add_executable(runtime runtime.c)
target_compile_definitions(runtime PRIVATE FULL)
target_link_libraries(runtime Foreknow::static)
add_executable(wrapper wrapper.cpp)
target_link_libraries(wrapper Foreknow::shared)
add_executable(guard guard.cpp)
target_link_libraries(guard Foreknow::shared)
