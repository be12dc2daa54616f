# shellcheck shell=bash
# The advice on a symbol that no library would supply, since the fault is in the build's own code or flags.
# shellcheck source=tests/cases/followed/lib.sh
. "$CASES/followed/lib.sh"

# prints_this EXPRESSION: main.cc, after what is on standard input.
prints_this() { { cat; printf 'int main() { __builtin_printf("%%d", %s); }\n' "$1"; } >main.cc; }

afresh; echo 'namespace mesh { struct Grid { virtual int cells(); }; }' >grid.h
prints_this 'mesh::Grid().cells()' <<<'#include "grid.h"'
explains not-emitted g++ main.cc -o app
told 'that (grid.h) only declares. Define that function'
echo 'int mesh::Grid::cells() { return 42; }' >>main.cc; "${command[@]}"; answers

printf '#include "grid.h"\nint mesh::Grid::cells() { return 7; }\n' >grid.cc; g++ -fno-rtti -c grid.cc
prints_this 'Fine().cells()' <<<$'#include "grid.h"\nstruct Fine : mesh::Grid { int cells() { return 42; } };'
explains not-emitted g++ main.cc grid.o -o app
again "$(told 'with (-[^ ]*) too')"; answers

afresh; prints_this Grid::cells <<<'struct Grid { static int cells; }; int set = Grid::cells = 42;'
explains not-emitted g++ main.cc -o app
sed -i "s/static/$(told 'declare it ([a-z ]*),')/" main.cc; again "$(told 'compile with (.*)')"; answers
prints_this 'first(Grid::cells)' <<<'struct Grid { static const int cells = 42; }; int first(const int &it) { return it; }'
explains not-emitted g++ -std=c++11 main.cc -o app
sed -i "s/static const/$(told 'Declare it ([a-z ]*),')/" main.cc; again "$(told 'compile with (.*)')"; answers

# Whether or not the template's source is in the link.
afresh; echo 'template <class T> struct Grid { T cells(); };' >grid.h
printf '#include "grid.h"\ntemplate <class T> T Grid<T>::cells() { return 42; }\n' >grid.cc
prints_this 'Grid<int>().cells()' <<<'#include "grid.h"'
explains not-emitted g++ main.cc grid.cc -o app
explains not-emitted g++ main.cc -o app
tail -n 1 "$(told 'is defined in ([^,]*)')" >>grid.h; "${command[@]}"; answers

afresh; echo 'inline int twice(int n) { return 2 * n; } int answer(void) { return twice(21); }' >answer.c
explains not-emitted gcc main.c answer.c -o app
sed -i "s/inline/$(told 'Make it (.*)')/" answer.c; "${command[@]}"; answers

afresh; echo 'int answer(void) { return major(42 << 8); }' >answer.c
explains not-in-libc gcc -w main.c answer.c -o app
sed -i "1i $(told 'Add (.*)')" answer.c; "${command[@]}"; answers
echo 'int answer(void) { assert(1); return 42; }' >answer.c
explains not-in-libc gcc -w main.c answer.c -o app
sed -i "1i $(told 'Add (.*)')" answer.c; "${command[@]}"; answers
echo 'int answer(void) { return 42 + stricmp("a", "A"); }' >answer.c
explains not-in-libc gcc -w main.c answer.c -o app
sed -i "s/stricmp/$(told 'Call ([a-z]*)')/; 1i #include $(told 'of (<.*>)')" answer.c; "${command[@]}"; answers
printf '#include <string.h>\nextern char *sys_errlist[]; int answer(void) { return 19 + strlen(sys_errlist[1]); }\n' >answer.c
explains not-in-libc gcc main.c answer.c -o app
sed -i "s/sys_errlist\\[1]/$(told 'Call (.*)')(1)/" answer.c; "${command[@]}"; answers

# Another installation's header, and then an object of glibc 2.17's headers.
afresh; mkdir gnu; echo 'void *libiconv_open(char *, char *);' $'\n#define iconv_open libiconv_open' >gnu/iconv.h
printf '#include <iconv.h>\nint answer(void) { return 41 + (iconv_open("UTF-8", "ASCII") != (void *)-1); }\n' >answer.c
explains not-in-libc gcc -Ignu main.c answer.c -o app
told 'compile without its -I'; instead -Ignu ''; answers
uses glibc2.17
printf '#include <math.h>\nvolatile double zero; int answer(void) { return 41 + exp(zero); }\n' >answer.c
gcc "--sysroot=$TOOLCHAINS/glibc2.17/sysroot" -ffinite-math-only -c answer.c
explains not-in-libc gcc main.c answer.o -o app -lm
told 'build answer.o again here'; gcc -ffinite-math-only -c answer.c; "${command[@]}"; answers

afresh; object answer.o c "$ANSWER"; gcc -c main.c
explains no-c-library ld main.o answer.o -o app
told 'Link through the compiler'; instead ld gcc; answers
object answer.o c++ 'struct Last { ~Last(); } last; Last::~Last() {} extern "C" '"$ANSWER" -fPIC
explains no-c-library ld -shared answer.o -o libanswer.so
told 'Link through the compiler'; instead ld g++; gcc main.o -o app -L. -lanswer "-Wl,-rpath,$PWD"; answers
cat >start.c <<'C'
void _start(void) {
  char text[] = "42\n";
  __asm__ volatile("syscall; mov $60, %%eax; xor %%edi, %%edi; syscall" : : "a"(1), "D"(1), "S"(text), "d"(3) : "memory");
}
C
explains no-c-library gcc -static -nostdlib -fstack-protector-all start.c -o app
again "$(told 'Compile with (.*)')"; answers

afresh; printf 'n = 21\nprint "(i0)", 2 * n + numbers(1)\nend\n' >flow.f90
explains undefined gfortran flow.f90 -o app
told 'as an array, declare it'; sed -i '1i integer :: numbers(1) = 0' flow.f90; "${command[@]}"; answers

afresh; printf 'module mesh\ncontains\nsubroutine fetch(n)\nn = 42\nend\nend\n' >mesh.f90
printf 'program flow\ncall fetch(n)\nprint "(i0)", n\nend\n' >flow.f90
explains module-procedure gfortran mesh.f90 flow.f90 -o app
sed -i "1a $(told 'the line: (.*)')" flow.f90; "${command[@]}"; answers

afresh; printf '#ifdef WITH_ANSWER\n%s\n#endif\n' "$ANSWER" >answer.c
explains not-emitted gcc main.c answer.c -o app
told 'answer.c defines it only under an #if'; again -DWITH_ANSWER; answers

afresh; echo 'const int cells = 42;' >grid.cc; prints_this cells <<<'extern const int cells;'
explains not-emitted g++ main.cc grid.cc -o app
sed -i "s/const/$(told 'Define it (.*)')/" grid.cc; "${command[@]}"; answers

afresh; echo 'struct Grid { int cells(); };' >grid.h; printf '#include "grid.h"\nint cells() { return 42; }\n' >grid.cc
prints_this 'Grid().cells()' <<<'#include "grid.h"'
explains not-emitted g++ main.cc grid.cc -o app
told "with its class's name in front"; sed -i 's/int /&Grid::/' grid.cc; "${command[@]}"; answers
