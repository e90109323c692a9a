include("${CMAKE_CURRENT_LIST_DIR}/UlpscopeTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/UlpscopeGate.cmake")
