# shellcheck shell=bash
# Both branches of one file have the flag. Nothing is changed until CMake's file API has told which one counts.
shared_lib pe pmi 'int pmi(void) { return 42; }'
mkdir src
caller pmi >src/main.c
cat >src/CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.13)
project(app C)
add_executable(app main.c)
target_link_libraries(app PRIVATE -L../pe -lpmi)
if(NOT CRAY)
  target_link_options(app PRIVATE
    -static)
else()
  target_link_options(app PRIVATE
    -static)
endif()
CMAKE
cp src/CMakeLists.txt before
cmake -S src -B out -DCRAY=ON
"$LDMEND" run -- make -C out
"$LDMEND" fix --apply 2>said
cmp before src/CMakeLists.txt
[[ ! -e out/.cmake ]]

eval "$(grep -o '(cd .*cmake \.)' said)"
"$LDMEND" fix --apply
[[ $(diff before src/CMakeLists.txt | head -n 1) == 10c10 ]]
make -C out
prints 42 out/app
lacks ldmend readelf -SW out/app
