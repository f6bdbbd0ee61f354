# Gives the targets Foreknow::static and Foreknow::shared.
get_filename_component(_foreknow "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET Foreknow::static)
  add_library(Foreknow::static STATIC IMPORTED)
  set_target_properties(Foreknow::static PROPERTIES
    IMPORTED_LOCATION "${_foreknow}/lib/libforeknow.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_foreknow}/include"
    INTERFACE_LINK_LIBRARIES "@SYSTEM_LIST@")
  add_library(Foreknow::shared SHARED IMPORTED)
  set_target_properties(Foreknow::shared PROPERTIES
    IMPORTED_LOCATION "${_foreknow}/lib/libforeknow.@SHARED@"
    INTERFACE_INCLUDE_DIRECTORIES "${_foreknow}/include")
endif()
unset(_foreknow)
