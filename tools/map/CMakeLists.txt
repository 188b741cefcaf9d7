# Include as "map/map.h". Whatever links it must provide gpcl.h's functions: the command links
# libgpcl, and the Python package's library is libgpcl.
add_library(gpcl_map STATIC
  cautions.c centroids.c crowded_cell.c free_memory.c job.c layout.c map.c map_file.c outliers.c
  poses.c runs.c scan_comments.c scan_list.c spill.c split.c storage.c tally.c thin.c tile_folder.c
  tiles.c write.c)
gpcl_apply_conventions(gpcl_map)
set_target_properties(gpcl_map PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_definitions(gpcl_map PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_link_libraries(gpcl_map PUBLIC gpcl_io PRIVATE m)

target_link_libraries(gpcl_command PRIVATE gpcl_map)
