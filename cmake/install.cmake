include(CMakePackageConfigHelpers)

install(TARGETS firth COMPONENT runtime)

# The man page and the completions come from the commands' own flags.
foreach(kind man bash)
  add_custom_command(OUTPUT firth.${kind} COMMAND firth manual ${kind} > firth.${kind} DEPENDS firth)
endforeach()
add_custom_target(manuals ALL DEPENDS firth.man firth.bash)
install(FILES ${PROJECT_BINARY_DIR}/firth.man RENAME firth.1
        DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT runtime)
install(FILES ${PROJECT_BINARY_DIR}/firth.bash RENAME firth
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT runtime)
install(FILES deploy/systemd/firth.service DESTINATION lib/systemd/system COMPONENT runtime)
install(FILES LICENSE RENAME copyright TYPE DOC COMPONENT runtime)

foreach(library client grpc proto)
  set_target_properties(firth_${library} PROPERTIES EXPORT_NAME ${library} POSITION_INDEPENDENT_CODE ON)
endforeach()
target_compile_features(firth_client INTERFACE cxx_std_17)
install(TARGETS firth_client firth_grpc firth_proto EXPORT firthTargets
        ARCHIVE COMPONENT development INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY client/cpp/include/firth proto/firth ${PROJECT_BINARY_DIR}/proto/firth
        TYPE INCLUDE COMPONENT development FILES_MATCHING PATTERN *.h PATTERN *.proto)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/firth)
write_basic_package_version_file(firthConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT firthTargets NAMESPACE firth:: DESTINATION ${package_folder} COMPONENT development)
install(FILES cmake/firthConfig.cmake ${PROJECT_BINARY_DIR}/firthConfigVersion.cmake
        DESTINATION ${package_folder} COMPONENT development)
