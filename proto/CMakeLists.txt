file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} firth/v1/*.proto)
list(TRANSFORM protos REPLACE "\\.proto$" ".pb.cc" OUTPUT_VARIABLE message_sources)
add_custom_command(
  OUTPUT ${message_sources} firth/v1/service.grpc.pb.cc
  COMMAND ${PROTOC} -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=. --grpc_out=.
          --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} ${protos}
  DEPENDS ${protos})

add_library(firth_proto STATIC ${message_sources})
target_include_directories(firth_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(firth_proto PUBLIC PkgConfig::protobuf)

add_library(firth_grpc STATIC firth/v1/service.grpc.pb.cc)
target_link_libraries(firth_grpc PUBLIC firth_proto PkgConfig::grpc)
# The stubs are thousands of template instances that only forward a call.
target_compile_options(firth_grpc PRIVATE -O1)

# The Python client carries the descriptors, so that it installs without protoc. A test says when
# they are out of date.
add_custom_target(python_descriptors
  COMMAND ${PROTOC} -I . --include_imports -o ../client/python/firth/service.binpb firth/v1/service.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
