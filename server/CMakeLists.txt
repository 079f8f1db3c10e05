firth_library(geometry geometry PUBLIC firth_index PRIVATE firth_linalg)
firth_library(catalog catalog PUBLIC firth_index firth_store firth_log firth_search firth_synonyms)
firth_library(query query PUBLIC firth_catalog PRIVATE firth_geometry)
firth_library(rpc rpc PUBLIC firth_query firth_grpc
                      PRIVATE firth_health prometheus-cpp::core OpenSSL::Crypto)
firth_library(net net PUBLIC firth_text PRIVATE Boost::headers OpenSSL::SSL)
firth_library(http http PUBLIC firth_rpc firth_net PRIVATE simdjson::simdjson)
# The explorer's files become string literals.
foreach(file index.html explorer.css explorer.js)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/http/explorer/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} contents)
  file(CONFIGURE OUTPUT embedded/${file}.inc CONTENT "R\"firth(@contents@)firth\"" @ONLY)
endforeach()
target_include_directories(firth_http PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Reflection registers itself when its library loads, so the linker must not drop it as unused.
firth_library(host host PUBLIC firth_http
  PRIVATE "-Wl,--push-state,--no-as-needed,${GRPC_REFLECTION},--pop-state")

add_custom_command(OUTPUT health.pb.cc health.pb.h DEPENDS rpc/health.proto
  COMMAND ${PROTOC} -I ${CMAKE_CURRENT_SOURCE_DIR}/rpc --cpp_out=. health.proto)
add_library(firth_health STATIC health.pb.cc)
target_include_directories(firth_health SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(firth_health PUBLIC PkgConfig::protobuf)
