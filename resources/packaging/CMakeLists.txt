include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DOCDIR share/doc/pga-explorer)
include(GNUInstallDirs)

# All that is installed, without the tests.
add_custom_target(product ALL)
add_dependencies(product pga_library)

foreach(program pga pga-explorer)
    if(TARGET ${program})
        set(page ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz)
        add_custom_command(OUTPUT ${page}
                           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual_page.sh $<TARGET_FILE:${program}> ${page}
                           DEPENDS ${program} manual_page.sh)
        target_sources(product PRIVATE ${page})
        install(TARGETS ${program})
        install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    endif()
endforeach()

if(TARGET pga_python)
    add_dependencies(product pga_python)
    install(FILES /usr/share/doc/pybind11-dev/copyright TYPE DOC RENAME copyright.pybind11 OPTIONAL)
endif()
if(TARGET pga-explorer)
    install(FILES pga-explorer.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
    install(FILES ../icons/pga-explorer.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
endif()
install(DIRECTORY ../examples ../targets DESTINATION ${CMAKE_INSTALL_DATADIR}/pga PATTERN CMakeLists.txt EXCLUDE
        PATTERN __pycache__ EXCLUDE)
install(DIRECTORY example ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
install(FILES copyright TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC OPTIONAL)
install(FILES /usr/share/doc/libcli11-dev/copyright TYPE DOC RENAME copyright.cli11 OPTIONAL)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pga)
install(TARGETS pga_library EXPORT pga INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/core/api/pga TYPE INCLUDE)
install(EXPORT pga NAMESPACE pga:: FILE pgaConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(pgaConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pgaConfigVersion.cmake DESTINATION ${package_folder})

# Building the example here keeps it under the project's warnings and lint.
add_library(pga_example OBJECT example/best_cell.cpp)
target_link_libraries(pga_example PRIVATE pga::core)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME pga-explorer)
set(CPACK_PACKAGE_CONTACT "PGA Explorer maintainers" CACHE STRING "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "PGA Explorer sweeps the tensor splitter's settings over a PyTorch,
StableHLO, HLO, ONNX or BIR module in simulation, or the parameters of an NKI
kernel, and applies the winner. This package holds the desktop application, the
pga command, the Python module pga, and the engine as a C++ library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are run or loaded at run time, so that dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "python3 (>= 3.11), python3-numpy")
if(TARGET pga_python)
    # The module loads only in the version of Python that it was built for.
    math(EXPR next_minor "${PGA_PYTHON_MINOR} + 1")
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "python3 (>= 3.${PGA_PYTHON_MINOR}), python3 (<< 3.${next_minor}), python3-numpy")
    set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/prerm)
    set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
endif()
if(TARGET pga-explorer)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", qt6-qpa-plugins, libqt6svg6, fonts-dejavu-core, graphviz")
endif()
include(CPack)
