find_package(GTest CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
include(GoogleTest)

set(FIRTH_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Other people's corpora and vector files; the tests that read them skip without it")

firth_library(test_support support PUBLIC firth_store GTest::gmock)
target_compile_definitions(firth_test_support PUBLIC
  FIRTH_TEST_DATA="${FIRTH_TEST_DATA}" FIRTH_SOURCE="${PROJECT_SOURCE_DIR}")

# firth_test(FOLDER LIBRARIES...) makes the tests in a folder into FOLDER_test.
function(firth_test folder)
  add_executable(${folder}_test)
  firth_sources(${folder}_test ${folder})
  # Assertions are slow to optimise, and the work under test is in the libraries.
  target_compile_options(${folder}_test PRIVATE -O1)
  target_link_libraries(${folder}_test PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${folder})
endfunction()

firth_test(simd firth_simd hwy::hwy)
firth_test(lib firth_test_support firth_formats ICU::uc)
firth_test(trainer firth_test_support firth_pipeline Eigen3::Eigen)
firth_test(server firth_test_support firth_host firth_pipeline firth_client hwy::hwy)
firth_test(search firth_test_support firth_host firth_pipeline firth_client)
firth_test(eval firth_test_support firth_eval)
firth_test(e2e firth_test_support firth_formats firth_client firth_health)

add_library(fault_shim MODULE)
firth_sources(fault_shim e2e/fault_shim)
add_dependencies(e2e_test firth fault_shim)
target_compile_definitions(e2e_test PRIVATE
  FIRTH_EXECUTABLE="$<TARGET_FILE:firth>" FIRTH_FAULT_SHIM="$<TARGET_FILE:fault_shim>")

# The clients in other languages, against the real server. A missing tool skips its tests.
find_program(FIRTH_PYTHON python3 HINTS /usr/bin DOC "A Python with grpcio, protobuf and NumPy")
file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
foreach(script ${python_tests})
  cmake_path(GET script STEM name)
  add_test(NAME python.${name} COMMAND ${FIRTH_PYTHON} -B ${script} -v)
  list(APPEND script_tests python.${name})
endforeach()
add_test(NAME web COMMAND sh -c "test -d node_modules || exit 77; node --test *.test.mjs"
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/web)
# The settings of whoever runs the tests must not lead them to a real store.
set(environment PATH=path_list_prepend:${PROJECT_BINARY_DIR} FIRTH_BUILD=set:${PROJECT_BINARY_DIR}
  FIRTH_TEST_DATA=set:${FIRTH_TEST_DATA} FIRTH_STORE=unset: FIRTH_CONFIG=unset: FIRTH_TOKEN_FILE=unset:)
set_tests_properties(${script_tests} web PROPERTIES LABELS scripts SKIP_RETURN_CODE 77
  ENVIRONMENT_MODIFICATION
  "${environment}")

add_executable(line_client)
firth_sources(line_client python/line_client)
target_link_libraries(line_client PRIVATE firth_client)

# Built here too, so that the linters see it.
add_executable(client_example)
firth_sources(client_example ../client/cpp/example)
target_link_libraries(client_example PRIVATE firth_client)

# With the preset "fuzz" this is a libFuzzer program. Otherwise it is only compiled.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer")
  add_executable(fuzz_parsers)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_parsers OBJECT)
endif()
firth_sources(fuzz_parsers fuzz)
target_link_libraries(fuzz_parsers PRIVATE firth_formats firth_count firth_eval)
