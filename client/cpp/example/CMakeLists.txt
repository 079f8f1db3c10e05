# A project of its own, built against an installed firth.
cmake_minimum_required(VERSION 3.25)
project(nearest LANGUAGES C CXX)

find_package(firth REQUIRED)
add_executable(nearest nearest.cc)
target_link_libraries(nearest PRIVATE firth::client)
