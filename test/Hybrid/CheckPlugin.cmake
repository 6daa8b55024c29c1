# Installs the build, builds examples/accelerator against that alone, and runs its tests and a part
# of the installed end-to-end suite. Takes SOURCE_DIR, BUILD_DIR, WORK_DIR and PYTEST.

load_cache(${BUILD_DIR} READ_WITH_PREFIX main_ CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_CXX_FLAGS
  CMAKE_CXX_COMPILER_LAUNCHER CMAKE_PREFIX_PATH CMAKE_BUILD_RPATH)
set(prefix ${WORK_DIR}/prefix)
set(example ${SOURCE_DIR}/examples/accelerator)

function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD_DIR} --prefix ${prefix}
  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
set(settings -Dngdialect_ROOT=${prefix})
foreach(name C_COMPILER CXX_COMPILER CXX_FLAGS CXX_COMPILER_LAUNCHER PREFIX_PATH BUILD_RPATH)
  list(APPEND settings "-DCMAKE_${name}=${main_CMAKE_${name}}")
endforeach()
run(${CMAKE_COMMAND} -S ${example} -B ${WORK_DIR}/sim -G Ninja --log-level=WARNING ${settings})
run(${CMAKE_COMMAND} --build ${WORK_DIR}/sim)

set(ENV{NG_PLUGIN_PATH} ${WORK_DIR}/sim)
set(ENV{PATH} ${prefix}/bin:$ENV{PATH})
set(ENV{PYTHONPATH} ${prefix}/lib/python)
set(ENV{PYTHONDONTWRITEBYTECODE} 1)
set(ENV{XDG_CACHE_HOME} ${WORK_DIR}/cache)
set(pytest ${PYTEST} --quiet --tb=short -p no:cacheprovider -c /dev/null)
run(${pytest} --rootdir ${example} ${example})
set(suite ${prefix}/share/ngdialect/EndToEnd)
run(${pytest} --rootdir ${suite} ${suite} --backend sim,cpu
  --manifest=${example}/expected_failures.toml -k "dot or relu")
