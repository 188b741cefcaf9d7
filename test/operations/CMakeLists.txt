# The table of operations: its rows, its chains, and tasks as text.
set(CMAKE_CXX_STANDARD 17)
gpcl_add_test(operations_test SOURCES table_test.cpp text_test.cpp LIBRARIES gpcl::gpcl ${CMAKE_DL_LIBS})
if(NOT GPCL_SANITIZE)
  target_sources(operations_test PRIVATE allocation_test.cpp)
endif()
target_compile_options(operations_test PRIVATE -O0)
