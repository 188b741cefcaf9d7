# Includes, imports and calls point down through the layers, and never in a circle.

find_package(Python3 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME layers_test
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py)
  set(objects "$<JOIN:$<TARGET_OBJECTS:gpcl_core>,:>:$<JOIN:$<TARGET_OBJECTS:gpcl>,:>")
  set_tests_properties(layers_test PROPERTIES
    ENVIRONMENT "GPCL_BUILD=${PROJECT_BINARY_DIR};GPCL_OBJECTS=${objects};NM=${CMAKE_NM}")
endif()
