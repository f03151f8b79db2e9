# Only ONNX's protobuf classes are used. Its own CMake file names libraries that Debian does not ship with it.
find_library(ONNX_PROTO_LIBRARY onnx_proto REQUIRED)
# So does libzip's, with its tools.
find_library(ZIP_LIBRARY zip REQUIRED)
find_package(LibArchive REQUIRED)

add_library(pga_readers STATIC)
target_link_libraries(pga_readers PUBLIC pga_graph pga_machine
                      PRIVATE pga_schemas ${ONNX_PROTO_LIBRARY} ${ZIP_LIBRARY} LibArchive::LibArchive ZLIB::ZLIB)
target_compile_definitions(pga_readers PRIVATE ONNX_ML=1)

pga_stage(bir allocation_reader.cpp bir_reader.cpp bir_writer.cpp index_expression.cpp instruction_reader.cpp
          operand_reader.cpp outline.cpp)
pga_stage(import arrays.cpp attention.cpp block_scales.cpp borders.cpp complex_parts.cpp composer.cpp convolutions.cpp
          einsum.cpp gradients.cpp grouped_dot.cpp indexing.cpp inflater.cpp layers.cpp loops.cpp pointwise.cpp
          raw_elements.cpp recurrent.cpp size_formula.cpp text_protobuf.cpp traceback.cpp transcendentals.cpp
          trip_trials.cpp wire.cpp)
pga_stage(hlo caveats.cpp combiners.cpp custom_calls.cpp dots.cpp dynamic_shapes.cpp import_program.cpp operators.cpp
          proto_parser.cpp reductions.cpp scan.cpp scanner.cpp shards.cpp site.cpp syntax.cpp text_parser.cpp
          text_values.cpp)
pga_stage(stablehlo dimensions.cpp expansions.cpp instructions.cpp literals.cpp parser.cpp scanner.cpp syntax.cpp
          translate.cpp values.cpp writer.cpp)
pga_stage(onnx approximated.cpp attention.cpp control_flow.cpp dimensions.cpp elementwise.cpp import_model.cpp
          indexing.cpp matrices.cpp movement.cpp origins.cpp proto_parser.cpp quantized.cpp reductions.cpp site.cpp
          sources.cpp syntax.cpp windows.cpp)
pga_stage(torch archive.cpp attention.cpp backward.cpp call.cpp chains.cpp complex.cpp complex_numbers.cpp
          control_flow.cpp dimensions.cpp elementwise.cpp import_program.cpp indexing.cpp matrices.cpp
          movement.cpp parser.cpp quantized.cpp recurrent.cpp reductions.cpp sources.cpp storages.cpp targets.cpp
          views.cpp windows.cpp)
pga_stage(neff archive.cpp decoder.cpp ntff.cpp opcodes.cpp operands.cpp origins.cpp read_neff.cpp subgraph.cpp)
pga_stage(nki kernel.cpp placement.cpp python.cpp trace_reader.cpp)
pga_stage(input decode.cpp folder.cpp input.cpp lookalikes.cpp pasted_text.cpp readers.cpp)

# The tracer of kernels is compiled in, so that it is wherever the programs are, and of their version.
file(GLOB tracer_files CONFIGURE_DEPENDS nki/pga_tracer/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tracer_files} nki/bootstrap.py)
set(modules "")
foreach(path ${tracer_files})
    cmake_path(GET path FILENAME name)
    file(READ ${path} text)
    string(APPEND modules "{\"${name}\", R\"python(${text})python\"},\n")
endforeach()
file(READ nki/bootstrap.py boot)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/tracer_modules.inc CONTENT "@modules@" @ONLY)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/tracer_boot.inc CONTENT "R\"python(@boot@)python\"" @ONLY)
target_include_directories(pga_readers PRIVATE ${PROJECT_BINARY_DIR}/generated)

# The generated classes are a library of their own, so that they are spared the project's warnings.
add_library(pga_schemas STATIC)
foreach(schema hlo/hlo_module neff/neuron)
    cmake_path(GET schema PARENT_PATH folder)
    cmake_path(GET schema FILENAME name)
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb)
    add_custom_command(OUTPUT ${generated}.cc ${generated}.h
                       COMMAND protobuf::protoc --cpp_out=${CMAKE_CURRENT_BINARY_DIR} ${name}.proto
                       WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder}
                       DEPENDS ${schema}.proto)
    target_sources(pga_schemas PRIVATE ${generated}.cc)
endforeach()
set_target_properties(pga_schemas PROPERTIES UNITY_BUILD OFF)
target_compile_options(pga_schemas PRIVATE -w)
target_include_directories(pga_schemas SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(pga_schemas PUBLIC protobuf::libprotobuf)
