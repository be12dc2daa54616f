# shellcheck shell=bash
# The advice on an undefined symbol.
# shellcheck source=tests/cases/followed/lib.sh
. "$CASES/followed/lib.sh"
uses gcc8 cuda12.2

afresh; static_lib . low 'int low(void) { return 42; }'; static_lib . top 'int low(void); int answer(void) { return low(); }'
explains order gcc main.c -o app -L. -llow -ltop
told 'name it again after'; again -llow; answers

afresh; printf '#include <math.h>\nvolatile double cube = 74088; int answer(void) { return cbrt(cube) + 0.5; }\n' >answer.c
explains run-time gcc main.c answer.c -o app
again "$(told 'Add (-[^ ]*)')"; answers

afresh
printf '#include <omp.h>\nint answer(void) { int sum = 0;\n#pragma omp parallel num_threads(3) reduction(+:sum)\nsum += 14 + 0 * omp_get_thread_num();\nreturn sum; }\n' >answer.c
explains openmp gcc main.c answer.c -o app
again "$(told 'again with (-[^ ,]*)')"; answers
gcc -fopenmp -c answer.c
explains openmp gcc main.c answer.o -o app
again "$(told 'Add (.*)')"; answers

afresh; shared_lib site inner 'int answer(void) { return 42; } int inner(void) { return 0; }'
shared_lib site outer 'int inner(void); int outer(void) { return inner(); }' -Lsite -linner "-Wl,-rpath,$PWD/site"
caller answer outer >main.c
explains indirect gcc main.c -o app -Lsite -louter "-Wl,-rpath,$PWD/site"
again "$(told 'Add (.*)')"; answers

afresh; shared_lib site/lib inner 'int inner(void) { return 42; }'
source='int inner(void); int answer(void) { return inner(); }'
static_lib site/lib answer "$source"; shared_lib site/lib answer "$source" -Lsite/lib -linner; mkdir project; cd project || exit
explains archive-needs gcc ../main.c -o app ../site/lib/libanswer.a
again "$(told 'Add (.*)')"; answers

afresh; shared_lib 'my site' grid 'int grid_cells(void) { return 42; }'; mkdir project; cd project || exit; caller grid_cells >grid.c
explains missing-library gcc grid.c -o app '-L../my site'
again "$(told 'Add (.*)')"; answers

afresh; echo '__device__ int part() { return 1; } __global__ void kernel(int *out) { *out = part(); } extern "C" '"$ANSWER" >answer.cu
cuda=$TOOLCHAINS/cuda12.2; "$cuda/bin/nvcc" -rdc=true -c answer.cu
explains device-link g++ -x c main.c -x none answer.o -o app "-L$cuda/lib" -lcudart_static -lcudadevrt
PATH=$PATH:$cuda/bin eval "$(told 'or run (nvcc .*) \(with')"
instead answer.o "answer.o $(told 'and add ([^ ]*)')"; answers

afresh; echo 'extern "C" int answer(); int main() { __builtin_printf("%d", answer()); }' >main.cc
printf '#include <memory>\nvolatile long count = 3; extern "C" int answer() { return 41 + !!std::allocator<int>().allocate(count); }\n' >answer.cc
g++ -O2 -c answer.cc
explains newer-toolchain "$TOOLCHAINS/gcc8/bin/g++" main.cc answer.o -o app
instead "${command[0]}" "g++-$(told 'Link with GCC ([0-9]*)')"; answers
told 'again with this one'; "${command[0]}" -O2 -c answer.cc; "${command[@]}"; answers

afresh; printf '#include <string>\nint length(std::string text) { return text.size(); }\n' >length.cc
printf '#include <string>\nint length(std::string); int main() { __builtin_printf("%%d\\n", length(std::string(42, 0))); }\n' >main.cc
g++ -D_GLIBCXX_USE_CXX11_ABI=0 -c length.cc
explains string-abi g++ main.cc length.o -o app
again "$(told 'callers with ([^,]*)')"; answers

afresh; object answer.o c "$ANSWER"; echo 'int answer();' >answer.h
printf '#include "answer.h"\nint main() { __builtin_printf("%%d\\n", answer()); }\n' >main.cc
explains extern-c g++ main.cc answer.o -o app
sed -i "1s/.*/$(told '#include in (.*) }')\n&\n}/" main.cc; "${command[@]}"; answers
echo "$ANSWER" >answer.cc; g++ -c answer.cc
explains extern-c gcc main.c answer.o -o app
sed -i "s/^/$(told 'Declare it (.*) where') /" answer.cc; g++ -c answer.cc; "${command[@]}"; answers

afresh; static_lib . solver 'void Fetch(void) {} void fetch1_(int *n) { *n = 42; } void fetch2_(float *x) { *x = 0; }'
cat >solver.f90 <<'F'
module solver
  interface fetch
    subroutine fetch1(n)
      integer n
    end
    subroutine fetch2(x)
      real x
    end
  end interface
end
F
gfortran -fsyntax-only solver.f90; printf 'program flow\ncall fetch(n)\nprint "(i0)", n\nend\n' >flow.f90
explains generic gfortran flow.f90 -o app -L. -lsolver
sed -i "1a $(told 'the caller (USE)') solver" flow.f90; "${command[@]}"; answers

afresh; printf 'integer function answer()\nanswer = 42\nend\n' >answer.f90; gfortran -c answer.f90
explains underscore gcc main.c answer.o -o app
caller "$(told 'Call it as ([^,]*)')" >called.c; instead main.c called.c; answers
sed -i "1s/\$/ $(told 'define it with (.*)')/" answer.f90; gfortran -c answer.f90; "${command[@]}"; answers
object twice.o c 'int twice(int n) { return 2 * n; }'; printf 'integer twice\nprint "(i0)", twice(21)\nend\n' >flow.f90
explains underscore gfortran flow.f90 twice.o -o app
sed -i "1c interface\ninteger function twice(n) $(told 'interface with (.*), and')\ninteger, $(told ', and ([A-Z]*) on each') :: n\nend\nend interface" flow.f90
"${command[@]}"; answers

afresh; echo "$ANSWER" >answer.c
explains left-out gcc main.c -o app
gcc -c "$(told 'which (.*) defines')" -o part.o; again part.o; answers

afresh; echo "static $ANSWER int other(void) { return answer(); }" >answer.c
explains near-name gcc main.c answer.c -o app
sed -i "s/^$(told 'Remove the (.*) there') //" answer.c; "${command[@]}"; answers
echo "${ANSWER/answer/anwser}" >answer.c
explains near-name gcc main.c answer.c -o app
sed -i "s/$(told 'the near name ([a-z]*)')/answer/" answer.c; "${command[@]}"; answers

afresh; caller seq_index_stats >main.c; old='int seq_open(void) { return 0; } int seq_close(void) { return 0; }'
static_lib old seq "$old"
explains old-library gcc main.c -o app -Lold -lseq
told 'Link the build that those headers belong to'
static_lib new seq "$old int seq_index_stats(void) { return 42; }"; instead -Lold -Lnew; answers

afresh
explains undefined gcc main.c -o app
told 'Add the code'; echo "$ANSWER" >answer.c; again answer.c; answers
explains undefined gcc answer.c -o libanswer.so
again "$(told 'so give (.*)')"; gcc main.c -o app -L. -lanswer "-Wl,-rpath,$PWD"; answers

afresh; printf '#include <math.h>\ndouble x[64]; int answer(void) { for (int i = 0; i < 64; i++) x[i] = cos(x[i]); return 41.5 + x[3]; }\n' >answer.c
gcc -Ofast -c answer.c
explains run-time gcc main.c answer.o -o app -l:libm.so.6
again "$(told 'Add (-[^ ]*)')"; answers

afresh; uses cuda11.2 cuda13.2; echo '__global__ void kernel() {} void launch() { kernel<<<1, 1>>>(); } extern "C" '"$ANSWER" >answer.cu
"$TOOLCHAINS/cuda13.2/bin/nvcc" -c answer.cu; gcc -c main.c
explains newer-toolchain g++ main.o answer.o -o app "-L$TOOLCHAINS/cuda11.2/lib" -lcudart_static
told 'Link the CUDA run time of that nvcc'; instead "${command[-2]}" "-L$TOOLCHAINS/cuda13.2/lib"; answers

afresh; shared_lib site fftw3 'int fftw_version(void) { return 0; }'; mkdir project; cd project || exit; caller fftwf_version >main.c
explains companion gcc main.c -o app -L../site -lfftw3 "-Wl,-rpath,$PWD/../site"
shared_lib ../site fftw3f 'int fftwf_version(void) { return 42; }'; again "$(told 'add (-l[^,]*)')"; answers

afresh; shared_lib icu icuuc 'int u_init_72(void) { return 42; }'
echo '#define u_init u_init_70' >old.h; echo '#define u_init u_init_72' >icu/own.h; caller u_init >main.c
explains numbered gcc -include old.h main.c -o app -Licu -licuuc "-Wl,-rpath,$PWD/icu"
told "Compile with this library's own"; instead old.h icu/own.h; answers
static_lib wide openblas64_ 'int ddot_64_(void) { return 0; }'; caller ddot_ >main.c
explains numbered gcc main.c -o app -Lwide -lopenblas64_
told 'without 64 in its name'; static_lib wide openblas 'int ddot_(void) { return 42; }'; instead -lopenblas64_ -lopenblas; answers

afresh; echo 'int answer(void) { return 40; }' >answer.c; echo 'int __real_answer(void); int __wrap_answer(void) { return __real_answer() + 2; }' >mock.c
explains wrap gcc main.c answer.c mock.c -o app
again "$(told 'Add (.*)')"; answers
explains wrap gcc main.c answer.c -o app -Wl,--wrap=answer
told 'Add the file that has it'; again mock.c; answers
