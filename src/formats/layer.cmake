# OTF2 is read through libotf2. Without it such files are recognised, and refused with advice.
option(LAYUP_WITH_OTF2 "Read OTF2 archives where libotf2 is installed" ON)
if(LAYUP_WITH_OTF2)
  pkg_check_modules(OTF2 QUIET IMPORTED_TARGET GLOBAL otf2>=3.0)
endif()
if(LAYUP_WITH_OTF2 AND OTF2_FOUND)
  target_link_libraries(layup_layers PUBLIC PkgConfig::OTF2)
  target_compile_definitions(layup_layers PUBLIC LAYUP_HAVE_OTF2)
endif()
