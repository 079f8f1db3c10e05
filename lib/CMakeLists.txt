pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
firth_library(base base
  PUBLIC absl::status absl::statusor absl::cleanup absl::function_ref absl::flat_hash_map
         absl::flat_hash_set absl::synchronization fmt::fmt Threads::Threads
  PRIVATE LibArchive::LibArchive ICU::uc ZLIB::ZLIB PkgConfig::zstd)

firth_library(simd simd PUBLIC firth_base PRIVATE hwy::hwy)
# Highway includes each kernel file once for every target, so these cannot share a unit. The kernels
# keep vectors in arrays, which the sizeless SVE types do not allow.
set_target_properties(firth_simd PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(firth_simd PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

firth_library(text text PUBLIC firth_base firth_proto PRIVATE ICU::uc simdjson::simdjson)
firth_library(space space PUBLIC firth_text firth_simd)
firth_library(store store PUBLIC firth_space PRIVATE ${ROCKSDB})
firth_library(formats formats PUBLIC firth_space firth_records)
firth_library(linalg linalg PUBLIC firth_base PRIVATE ${OPENBLAS} ${LAPACKE} OpenMP::OpenMP_CXX)
firth_library(log log PUBLIC firth_text)
firth_library(spelling spelling PUBLIC firth_text)
add_subdirectory(index)
add_subdirectory(records)
add_subdirectory(synonyms)
firth_library(embed embed PUBLIC firth_space PRIVATE ${STEMMER} ICU::uc)
firth_library(search search PUBLIC firth_embed firth_postings firth_spelling)
