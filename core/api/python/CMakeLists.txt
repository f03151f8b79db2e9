# Another Python on PATH, such as pyenv's, is not the one that the Debian package is for.
if(NOT Python_EXECUTABLE AND EXISTS /usr/bin/python3)
    set(Python_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python that the module is built for")
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
set(PYBIND11_NOPYTHON ON) # Only its headers are wanted.
find_package(pybind11 2.10 CONFIG REQUIRED)

# The whole package is laid out here, so that it can be imported, installed, or put into a wheel.
set(package ${PROJECT_BINARY_DIR}/python/pga)

Python_add_library(pga_python MODULE WITH_SOABI background_call.cpp engine.cpp)
target_link_libraries(pga_python PRIVATE pga_uses pybind11::headers)
target_compile_definitions(pga_python PRIVATE PGA_VERSION="${PROJECT_VERSION}")
# No symbol but its entry is exported, so none can clash with a framework's.
target_link_options(pga_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(pga_python PROPERTIES OUTPUT_NAME _engine LIBRARY_OUTPUT_DIRECTORY ${package}
                                            CXX_VISIBILITY_PRESET hidden)

set(installed lib/python3/dist-packages/pga)
install(TARGETS pga_python DESTINATION ${installed})

# pga_add_python_files(FOLDER GLOB...) puts files into a folder of the package.
function(pga_add_python_files folder)
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    foreach(file ${files})
        configure_file(${file} ${package}/${folder} COPYONLY)
    endforeach()
    install(FILES ${files} DESTINATION ${installed}/${folder})
endfunction()

file(MAKE_DIRECTORY ${package}/_tracer)
pga_add_python_files("" pga/*.py pga/*.pyi pga/py.typed)
pga_add_python_files(_tracer ${PROJECT_SOURCE_DIR}/core/readers/nki/pga_tracer/*.py)

set(PGA_PYTHON_MINOR ${Python_VERSION_MINOR} CACHE INTERNAL "")
