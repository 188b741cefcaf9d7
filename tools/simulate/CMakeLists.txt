# Built on request: data/regenerate.sh uses it.
add_executable(gpcl_simulate EXCLUDE_FROM_ALL lidar.c main.c ray.c scene.c)
gpcl_apply_conventions(gpcl_simulate)
target_link_libraries(gpcl_simulate PRIVATE gpcl_io m)
