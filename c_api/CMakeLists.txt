add_library(gpcl INTERFACE)
target_include_directories(gpcl INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)
add_library(gpcl::gpcl ALIAS gpcl)
