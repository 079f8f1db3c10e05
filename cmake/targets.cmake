# Gives `target` the sources in `folder` and the project's warnings. The sources of a folder compile
# as one unit, so the large gRPC, Protobuf and RocksDB headers are parsed once for each folder.
function(firth_sources target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wnon-virtual-dtor
                                           -Wno-missing-field-initializers -fno-math-errno)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                             COMPILE_WARNING_AS_ERROR ${FIRTH_WARNINGS_AS_ERRORS})
endfunction()

# firth_library(NAME FOLDER PUBLIC ... PRIVATE ...) makes the library firth_NAME.
function(firth_library name folder)
  add_library(firth_${name} STATIC)
  firth_sources(firth_${name} ${folder})
  target_link_libraries(firth_${name} ${ARGN})
endfunction()
