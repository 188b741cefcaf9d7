# Built only by name. It records where the weights of `--effort best` come from.
set(simulator ${PROJECT_SOURCE_DIR}/tools/simulate)
add_executable(gpcl_fit_weights EXCLUDE_FROM_ALL fit_weights.cpp scans.c
  ${simulator}/lidar.c ${simulator}/ray.c ${simulator}/scene.c)
gpcl_apply_conventions(gpcl_fit_weights)
target_include_directories(gpcl_fit_weights PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(gpcl_fit_weights PRIVATE m)
