# Programs built on earlier releases run on this one, and will on the next.

find_package(Python3 3.7 QUIET COMPONENTS Interpreter)
find_program(GPCL_ABIDIFF abidiff)
if(NOT Python3_FOUND OR NOT GPCL_ABIDIFF)
  gpcl_note_part("Test of the binary interface" "left out: needs Python 3 and abigail-tools")
elseif(NOT GPCL_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  # It builds the library by itself, so this build's sanitizers and target would make no difference.
  add_test(NAME abi_test COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/abi_test.py)
endif()
