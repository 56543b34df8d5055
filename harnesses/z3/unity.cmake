# Compiles Z3's files in batches, so that the inline functions and templates of its headers are compiled less often.
# Only the pinned source gets this: two files of another tree may use one name, and an edit would recompile a whole batch.

set(SQUALL_BATCH_SIZE 16)
set(SQUALL_SEPARATE_FILES
  # The linker wraps a function of each, which works only for calls from other objects.
  debug.cpp scoped_timer.cpp
  # Each has a name that another file of its batch uses too.
  euf_proof_checker.cpp model_v2_pp.cpp nlsat_interval_set.cpp qel.cpp sls_arith_base.cpp theory_ff.cpp
)

function(squall_batch component)
  get_target_property(directory ${component} SOURCE_DIR)
  get_target_property(sources ${component} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  set(position 0)
  foreach(source IN LISTS sources)
    math(EXPR batch "${position} / ${SQUALL_BATCH_SIZE}")
    math(EXPR position "${position} + 1")
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${directory}")
    cmake_path(GET source FILENAME name)
    get_source_file_property(generated "${source}" TARGET_DIRECTORY ${component} GENERATED)
    if(generated OR name IN_LIST SQUALL_SEPARATE_FILES)
      continue()
    endif()
    # These lines could silently change the meaning of the files that follow, and that header has no include guard.
    file(STRINGS "${source}" leaking REGEX "^[ \t]*#[ \t]*(define|undef|pragma)|^using namespace|api_log_macros\\.h")
    if(NOT leaking)
      set_source_files_properties("${source}" TARGET_DIRECTORY ${component} PROPERTIES UNITY_GROUP ${batch})
    endif()
  endforeach()
  set_target_properties(${component} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

function(squall_batch_all)
  squall_object_targets("${CMAKE_SOURCE_DIR}/src" components)
  foreach(component IN LISTS components)
    squall_batch(${component})
  endforeach()
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL squall_batch_all)
