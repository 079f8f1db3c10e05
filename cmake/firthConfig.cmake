# Defines firth::client.
include(CMakeFindDependencyMacro)
find_dependency(absl CONFIG)
find_dependency(PkgConfig)
pkg_check_modules(grpc REQUIRED IMPORTED_TARGET grpc++)
pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET protobuf)
include(${CMAKE_CURRENT_LIST_DIR}/firthTargets.cmake)
