# Neighbour search and the outlier filters, against brute force.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

gpcl_add_test(neighbours_test
  SOURCES brute_force.cpp calls.cpp index_test.cpp outliers_test.cpp search_test.cpp
  LIBRARIES core_test_support)
target_include_directories(neighbours_test PRIVATE ${PROJECT_SOURCE_DIR})
set_source_files_properties(brute_force.cpp PROPERTIES COMPILE_OPTIONS -O1)
# The cases left out need doubles, as the statistical filter does.
gpcl_add_masked_test(neighbours_test *Statistical* Outliers.Serve* Outliers.Are* Outliers.Judge* Outliers.Work*
  Outliers.See* Outliers.Follow* *Layout* *Doubles* *Converts* *AnotherKind* LongLists.*
  *Outlives* *GivesTies* *IncludesPointsAt*)
