firth_library(eval eval PUBLIC firth_client firth_records firth_text)
firth_library(load load PUBLIC firth_client firth_base)

add_executable(firth)
firth_sources(firth .)
target_link_libraries(firth PRIVATE firth_health firth_geometry firth_eval firth_load firth_host firth_pipeline firth_formats
                                    CLI11::CLI11 tomlplusplus::tomlplusplus)
target_compile_definitions(firth PRIVATE FIRTH_VERSION="${PROJECT_VERSION}")
# The commands only parse flags and print; optimising CLI11's templates would triple their build.
target_compile_options(firth PRIVATE -O1)
set_target_properties(firth PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
