# The current releases of firth's dependencies, in place of Debian 12's. See docs/development.md.
name: firth
channels: [conda-forge]
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - cli11
  - cpp-httplib
  - fmt
  - icu
  - libabseil
  - libarchive
  - libblas=*=*openblas
  - libcurl
  - libfaiss=*=cpu_openblas*
  - libgrpc
  - libhwy
  - liblapacke
  - libopenblas=*=*openmp*
  - libprotobuf
  - openblas
  - openmpi
  - openssl
  - prometheus-cpp
  - rocksdb
  - simdjson
  - xxhash
  - zlib
  # For the tests.
  - eigen
  - gmock
  - gtest
