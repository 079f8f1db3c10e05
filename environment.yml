# A build on conda-forge's current libraries; docs/development.md has the commands.
name: firth
channels: [conda-forge, nodefaults]
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - cli11
  - cpp-httplib
  - eigen
  - fmt
  - gmock
  - gtest
  - icu
  - libarchive
  - libfaiss=*=*cpu*
  - libgrpc
  - libhwy
  - liblapacke
  - libprotobuf
  - openblas=*=*openmp*
  - prometheus-cpp
  - rocksdb
  - simdjson
  - xxhash
  - zlib
