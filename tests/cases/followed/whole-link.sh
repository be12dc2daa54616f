# shellcheck shell=bash
# The advice on a link whose files are each sound.
# shellcheck source=tests/cases/followed/lib.sh
. "$CASES/followed/lib.sh"
uses binutils231 binutils246 lld22

afresh; echo "$ANSWER" >answer.c; clang -flto -c answer.c
explains bytecode gcc main.c answer.o -o app
instead gcc "$(told 'Link with (clang -flto)')"; answers
again "$(told 'or (-fuse-ld=lld)')"; answers
gcc -flto -c answer.c
explains bytecode clang main.c answer.o -o app
instead clang "$(told 'Link with (gcc -flto)')"; answers

afresh; shared_lib deep inner 'int inner(void) { return 42; }'
shared_lib site answer 'int inner(void); int answer(void) { return inner(); }' -Ldeep -linner
explains dependency gcc main.c -o app -Lsite -Ldeep -lanswer "-Wl,-rpath,$PWD/site"
again "$(told 'Add (.*)')"; answers

afresh; printf '#include <zlib.h>\nint answer(void) { return 41 + !!zlibVersion(); }\n' >answer.c; gcc -fPIC -c answer.c
explains conda "$TOOLCHAINS/binutils246/bin/ld" -shared answer.o -lz -o libanswer.so
instead -lz "$(told 'in its place: (.*)')"; gcc main.c -o app -L. -lanswer "-Wl,-rpath,$PWD"; answers

afresh
echo 'ABI_1 { global: base; local: *; };' >old.map; { cat old.map; echo 'ABI_2 { global: more; } ABI_1;'; } >new.map
shared_lib old runtime 'int base(void) { return 1; }' -Wl,--version-script=old.map
shared_lib env/lib runtime 'int base(void) { return 1; } int more(void) { return 41; }' -Wl,--version-script=new.map
shared_lib env/lib answer 'int more(void); int answer(void) { return more(); }' -Lenv/lib -lruntime
caller answer base >main.c
explains version-clash gcc main.c -o app -Lenv/lib -lanswer old/libruntime.so
instead -lanswer "$(told '([^ ]*) has it') -lanswer $(told 'with (-Wl[^;]*)')"; answers

afresh; static_lib . answer 'int value = 42; int answer(void) { int *volatile at = &value; return *at; }' -fno-pic
explains no-pie gcc main.c -o app -L. -lanswer
again "$(told 'Link with ([^ ,]*)')"; answers

afresh; echo 'char grid[3L << 30];' >grid.c
echo 'extern char grid[3L << 30]; char last; int answer(void) { grid[1] = 40; last = 2; return grid[1] + last; }' >answer.c
explains large-data gcc main.c grid.c answer.c -o app
again "$(told 'Compile with ([^,]*)')"; answers

afresh; echo 'int value;' >value.h
printf '#include "value.h"\nvoid set(void) { value = 42; }\n' >set.c
printf '#include "value.h"\nvoid set(void); int answer(void) { set(); return value; }\n' >answer.c
explains duplicate gcc main.c set.c answer.c -o app
again "$(told 'compile with (-fcommon)')"; answers
told 'Declare it extern there'; echo 'extern int value;' >value.h; echo 'int value;' >>set.c; "${command[@]}"; answers
object answer.o c "$ANSWER"
explains duplicate gcc main.c answer.o ./answer.o -o app
told 'Name it once'; instead ./answer.o ''; answers
object old.o c 'int answer(void) { return 7; }'; ar rcs libanswer.a old.o answer.o
explains duplicate gcc main.c -Wl,--whole-archive libanswer.a -Wl,--no-whole-archive -o app
eval "$(told '\((rm .*)\)')"; ar rcs libanswer.a answer.o; "${command[@]}"; answers

afresh; shared_lib . answer 'int back(void); int answer(void) { return back(); }'
echo 'int back(void) { return 42; }' >back.c; gcc -fvisibility=hidden -c back.c
explains hidden gcc main.c back.o -o app -L. -lanswer "-Wl,-rpath,$PWD"
sed -i "s/^/$(told 'definition (.*)') /" back.c; gcc -fvisibility=hidden -c back.c; "${command[@]}"; answers

afresh; echo 'extern int errno; int close(int); int answer(void) { close(-1); return 33 + errno; }' >answer.c
explains thread-local gcc main.c answer.c -o app
sed -i "s/extern int errno;/$(told 'with (#include.*)')\n/" answer.c; "${command[@]}"; answers
echo '__thread int value = 42;' >value.c; echo 'extern int value; int answer(void) { return value; }' >answer.c
explains thread-local gcc main.c value.c answer.c -o app
sed -i "s/extern/& $(told 'Declare it ([^ ]*)')/" answer.c; "${command[@]}"; answers

afresh; echo "$ANSWER" >answer.c; echo .text >old.s
explains fatal-warning gcc main.c answer.c old.s -o app -Wl,--fatal-warnings
told 'on the stack'; again "$(told 'or add (.*)')"; answers

afresh; echo "$ANSWER" >answer.c; echo 'V1 { global: answer; optional; local: *; };' >answer.map
run() { gcc main.c -o app -L. -lanswer "-Wl,-rpath,$PWD"; answers; }
explains version-script gcc -shared -fPIC answer.c -o libanswer.so -Wl,--version-script=answer.map "-B$TOOLCHAINS/lld22/bin" -fuse-ld=lld
again "$(told 'or add (.*)')"; run
explains version-script gcc -shared -fPIC answer.c -o libanswer.so -Wl,--version-script=answer.map,--no-undefined-version
sed -i "s/$(told 'names ([a-z]*),');//" answer.map; "${command[@]}"; run
echo 'int newest(void) { return 42; } __asm__(".symver newest, answer@@V2");' >answer.c
explains version-script gcc -shared -fPIC answer.c -o libanswer.so
told 'one that has (.*)' >answer.map; again -Wl,--version-script=answer.map; run

afresh; object answer.o c "$ANSWER" -g; objcopy --compress-debug-sections=zstd answer.o
explains old-linker gcc main.c answer.o -o app -fuse-ld=lld
told 'release 16.0 or later'; again "-B$TOOLCHAINS/lld22/bin"; answers
eval "$(told 'Or run (.*)')"; "${command[@]}"; answers
object answer.o c "$ANSWER" -g -gz -fPIC
explains old-linker "$TOOLCHAINS/binutils231/bin/ld" -shared answer.o -o libanswer.so
eval "$(told 'Or run (.*)')"; "${command[@]}"; run
# This system's C library has packed relocations.
explains old-linker gcc main.c answer.o -o app "-B$TOOLCHAINS/binutils231/bin" -fno-use-linker-plugin
told 'release 2.38 or later'; instead gcc "gcc -B$TOOLCHAINS/binutils246/bin"; answers

afresh; static_lib inner part "$ANSWER"; ar rc libanswer.a inner/libpart.a; mv inner ..
explains hollow-archive gcc main.c -o app -L. -lanswer
instead -lanswer "../inner/$(told 'holds the archive ([^,]*)')"; answers
rm -r libanswer.a ../inner; static_lib . answer "$ANSWER"; strip libanswer.a
explains hollow-archive gcc main.c -o app -L. -lanswer
rm libanswer.a; static_lib . answer "$ANSWER"; strip "$(told 'only with (.*)')" libanswer.a; "${command[@]}"; answers

# device_link_fails: with the nvcc on PATH.
device_link_fails() {
  afresh; echo '__device__ int part(); __global__ void kernel(int *out) { *out = part(); } extern "C" '"$ANSWER" >answer.cu
  echo '__device__ int part() { return 1; } __global__ void other() {}' >part.cu
  nvcc -dc -arch=sm_75 answer.cu; gcc -c main.c
  explains device-code nvcc -arch=sm_75 main.o answer.o -o app
  told 'must be in an object or an archive'
  nvcc -c -arch=sm_75 part.cu
  explains device-code nvcc -arch=sm_75 main.o answer.o part.o -o app
  nvcc "$(told 'part.o .* compile it with (.*)')" -arch=sm_80 part.cu
  explains device-code "${command[@]}"
  nvcc -dc "$(told 'for sm_80, .* Compile it with (.*)')" part.cu; "${command[@]}"; answers
}
each_nvcc device_link_fails
