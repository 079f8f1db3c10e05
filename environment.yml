# The current releases of firth's dependencies, in place of Debian 12's. See docs/development.md.
# conda-forge lacks libcsv and libstemmer, so those two come from the system.
name: firth
channels: [conda-forge]
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - cli11
  - cmark
  - fmt
  - icu
  - libabseil
  - libarchive
  - libblas=*=*openblas
  - libboost-devel
  - libcurl
  - libfaiss=*=cpu_openblas*
  - libgrpc
  - libhwy
  - liblapacke
  - libopenblas=*=*openmp*
  - libprotobuf
  - libxml2-devel
  - openblas
  - openmpi
  - openssl
  - prometheus-cpp
  - rocksdb
  - simdjson
  - tomlplusplus
  - xxhash
  - zlib
  - zstd
  # For the tests.
  - eigen
  - gmock
  - gtest
