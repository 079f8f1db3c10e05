add_executable(search_bench)
firth_sources(search_bench search)
target_link_libraries(search_bench PRIVATE firth_index firth_formats)

add_executable(client_bench)
firth_sources(client_bench client)
target_link_libraries(client_bench PRIVATE firth_client firth_text)
