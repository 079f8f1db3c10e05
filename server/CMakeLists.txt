firth_library(index index PUBLIC firth_space faiss PRIVATE firth_linalg)
firth_library(geometry geometry PUBLIC firth_index PRIVATE firth_linalg)
firth_library(catalog catalog PUBLIC firth_index firth_store)
firth_library(query query PUBLIC firth_catalog PRIVATE firth_geometry)
firth_library(rpc rpc PUBLIC firth_query firth_grpc
                      PRIVATE prometheus-cpp::core OpenSSL::Crypto)
firth_library(http http PUBLIC firth_rpc PRIVATE PkgConfig::httplib OpenSSL::SSL simdjson::simdjson)
# Reflection registers itself when its library loads, so the linker must not drop it as unused.
firth_library(host host PUBLIC firth_rpc
  PRIVATE firth_http "-Wl,--push-state,--no-as-needed,${GRPC_REFLECTION},--pop-state")
