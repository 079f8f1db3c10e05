# `cpack --config build/CPackConfig.cmake -B build` makes firth, firth-mpi and libfirth-dev.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The firth maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME firth)
# This build of OpenBLAS is the one that follows --threads.
set(CPACK_DEBIAN_RUNTIME_PACKAGE_DEPENDS libopenblas0-openmp)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS firth-mpi)
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "firth (= ${PROJECT_VERSION}), openmpi-bin")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libfirth-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "libabsl-dev, libgrpc++-dev, libprotobuf-dev, libssl-dev, pkg-config")
include(CPack)
