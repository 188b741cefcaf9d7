# `gpcl compare`. The command needs no PCL: PCL's side is a module that it loads when asked to.
target_sources(gpcl_command PRIVATE
  compare_command.c compare_options.c html.c json.c junit.c node_call.c picture.c reports.c shapes.c
  trial.c verdict.c)
target_link_libraries(gpcl_command PRIVATE gpcl_comparison ${CMAKE_DL_LIBS})

if(GPCL_HAVE_PCL)
  add_library(gpcl_compare_pcl MODULE pcl_module.cpp)
  gpcl_apply_conventions(gpcl_compare_pcl)
  set_target_properties(gpcl_compare_pcl PROPERTIES
    CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_libraries(gpcl_compare_pcl PRIVATE gpcl_comparison gpcl_io
    gpcl::pcl_as_needed pcl_filters pcl_common)
  install(TARGETS gpcl_compare_pcl LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
