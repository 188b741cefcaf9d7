# `cpack` in the build folder makes one .deb of everything that is installed.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gpcl authors" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION
  "Point cloud filters that give PCL's results, on CUDA, OpenCL or the CPU:
a C library, C++ classes that replace PCL's, and the gpcl command.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)

# Depends is read off the binaries. GPU drivers are opened at run time, so none is among them.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# A package built against this release runs on later ones too.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# The OpenCL loader, and the headers that the adapter's include, are for those who use them.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS ocl-icd-libopencl1)
if(GPCL_HAVE_PCL)
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", libpcl-dev")
endif()

# There is no source package: CPack's would take in the build folders.
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
