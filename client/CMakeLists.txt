firth_library(client cpp PUBLIC firth_grpc absl::status absl::statusor)
target_include_directories(firth_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/cpp/include>)
