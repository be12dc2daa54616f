# shellcheck shell=bash
# A condition picks the site's file, and both files have the flag. The folder's name has what Ninja escapes.
shared_lib pe pmi 'int pmi(void) { return 42; }'
mkdir -p 'my src/sites'
caller pmi >'my src/main.c'
cat >'my src/CMakeLists.txt' <<'CMAKE'
cmake_minimum_required(VERSION 3.13)
project(app C)
include(sites/${SITE}.cmake)
add_executable(app main.c)
target_link_libraries(app -L../pe -lpmi)
CMAKE
for generator in 'Unix Makefiles' Ninja; do
  rm -rf out journal
  echo 'add_link_options(-static)' | tee 'my src/sites/generic.cmake' >'my src/sites/cray.cmake'
  cmake -S 'my src' -B out -G "$generator" -DSITE=cray
  "$LDMEND" run --journal journal -- cmake --build out
  "$LDMEND" fix --journal journal --apply
  cmake --build out
  prints 42 out/app
  lacks ldmend readelf -SW out/app
  has '\(-static\)' cat 'my src/sites/generic.cmake'
done
