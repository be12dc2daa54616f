# shellcheck shell=bash
# The advice on an input that is missing or cannot be used. Quoted dollar signs are for make.
# shellcheck source=tests/cases/followed/lib.sh disable=SC2016
. "$CASES/followed/lib.sh"

afresh; static_lib . answer_static "$ANSWER"
explains twin gcc main.c -o app -L. -lanswer
instead -lanswer "$(told 'Write (.*)')"; answers

afresh; shared_lib site answer "$ANSWER"
explains static gcc main.c -o app -static -Lsite -lanswer
command=(gcc main.c -o app); again "$(told 'or link (.*) without -static')"; answers

afresh; shared_lib site answer "$ANSWER"; rm site/libanswer.so
explains versioned gcc main.c -o app -Lsite -lanswer
instead -lanswer "$(told 'Write (.*) in its place')"; answers

afresh; static_lib . answer "$ANSWER"
explains bare-name gcc main.c -o app -L. answer
instead answer "$(told 'Write (.*)')"; answers

afresh; static_lib . answer "$ANSWER"
explains misnamed gcc main.c -o app -L. -llibanswer
instead -llibanswer "$(told 'Write (.*)')"; answers

afresh; shared_lib 'my site/lib64' answer "$ANSWER"; mkdir 'my site/lib'
explains nearby gcc main.c -o app '-Lmy site/lib' -lanswer
instead -lanswer "$(told 'Write (.*)')"; answers

afresh; echo "$ANSWER" >answer.c; shared_lib boost boost_regex ''; mv boost/libboost_regex.so.1{,.89.0}
explains removed gcc main.c answer.c -o app -Lboost -lboost_system
told 'drop it'; instead -lboost_system ''; answers

afresh; shared_lib soft/answer/1/lib answer "$ANSWER"; mkdir -p modules/answer
printf '#%%Module\nprepend-path LD_LIBRARY_PATH %s\n' "$PWD/soft/answer/1/lib" >modules/answer/1
export MODULEPATH=$PWD/modules
module() { eval "$(/usr/lib/modulecmd.tcl bash "$@")"; }
explains module gcc main.c -o app -lanswer
(eval "$(told 'Run (module load [^ ,]*)')"; again "$(told 'afresh with (.*), which')"); answers
echo "prepend-path LIBRARY_PATH $PWD/soft/answer/1/lib" >>modules/answer/1
explains module gcc main.c -o app -lanswer
(eval "$(told 'Run (module load [^ ,]*), and build afresh$')"; "${command[@]}"; [[ $(./app) == 42 ]])
unset MODULEPATH

afresh
explains absent gcc main.c -o app -lanswer
told 'name its folder with -L and -Wl,-rpath'; shared_lib site answer "$ANSWER"; again "-Lsite -Wl,-rpath,$PWD/site"; answers

afresh; mkdir lib; printf libanswer.so.1 >lib/libanswer.so
explains stub gcc main.c -o app -Llib -lanswer "-Wl,-rpath,$PWD/lib"
shared_lib new answer "$ANSWER"; mv new/libanswer.so.1 lib
eval "$(told 'put the link back: (.*)')"; "${command[@]}"; answers

afresh; shared_lib site answer "$ANSWER"; lfs_pointer site/libanswer.a
explains stub gcc main.c -o app site/libanswer.a
instead site/libanswer.a "$(told 'or link (.*)')"; answers

afresh; source='int value = 42; int inner(void) { int *volatile at = &value; return *at; }'
static_lib . inner "$source" -fno-pic; echo 'int inner(void); int answer(void) { return inner(); }' >answer.c
explains non-pic gcc -shared -fPIC answer.c -L. -linner -o libanswer.so
static_lib . inner "$source" "$(told 'library with (-[^ ]*)')"; "${command[@]}"
gcc main.c -o app -L. -lanswer "-Wl,-rpath,$PWD"; answers

afresh; object answer.o c "$ANSWER"; ar rcS libanswer.a answer.o; rm answer.o
explains no-index gcc main.c -o app -L. -lanswer
eval "$(told 'Run (.*)')"; "${command[@]}"; answers

afresh; echo "$ANSWER" >answer.c; mkdir -p root/usr/lib
cp /usr/lib/x86_64-linux-gnu/{Scrt1.o,crt[in].o,libc.so} root/usr/lib
explains start-file gcc main.c answer.c -o app -B root/usr/lib -nostartfiles gcrt1.o
told 'drop -pg'; gcc main.c answer.c -o app; answers

afresh; object answer.o c "$ANSWER" -m32
explains architecture gcc main.c answer.o -o app
[[ $(told 'build it for ([^ ,]*)') == "$(uname -m)" ]]; object answer.o c "$ANSWER"; "${command[@]}"; answers

afresh; static_lib 'my libs' answer "$ANSWER"
explains stray-word gcc main.c -o app -Lmy libs -lanswer
told 'Put it in quotes'; command=(gcc main.c -o app -lanswer); again "-L$(told 'the path (.*) was split')"; answers
explains stray-word gcc main.c -o app 'my libs' -lanswer
instead 'my libs' "$(told 'Put (-L)')'my libs'"; answers

# The archive's rule waits until the link has had its try.
afresh; echo "$ANSWER" >answer.c
cat >Makefile <<'MAKE'
all: libanswer.a app
app:
	gcc main.c ./libanswer.a -o app; status=$$?; touch tried; exit $$status
libanswer.a:
	$(WAIT) gcc -c answer.c; ar rcs $@ answer.o
MAKE
explains not-built make -j2 'WAIT=until [ -e tried ]; do sleep 0.1; done;'
rm libanswer.a; make "$(told 'build with (-j1)')"; answers
told 'Make it a prerequisite'; rm app libanswer.a; echo 'app: libanswer.a' >>Makefile; make -j2; answers

afresh; echo "$ANSWER" >answer.c; printf 'app: answer.o\n\tgcc main.c $^ -o $@\n' >Makefile
gcc -c answer.c; truncate -s 200 answer.o
explains truncated make
eval "$(told 'Delete it \((.*)\), and build')"; make; answers

afresh; echo "$ANSWER" >answer.c; gcc -no-pie -nostartfiles -e answer answer.c -o answer.o
explains program gcc main.c answer.o -o app
gcc "$(told 'Compile it again with (-c)')" answer.c -o answer.o; "${command[@]}"; answers

afresh; echo "$ANSWER" | tee answer.c >answer.inc
explains unreadable gcc main.c answer.inc -o app
told 'compile it first'; gcc -c -x c answer.inc; instead answer.inc answer.o; answers
echo 'int answer(void);' >answer.h; gcc -c answer.h -o answer.o
explains unreadable gcc main.c answer.o -o app
told 'Compile the source in place of its header'; gcc -c answer.c; "${command[@]}"; answers

afresh; printf '#include <iconv.h>\nint answer(void) { return 41 + (iconv_open("UTF-8", "ASCII") != (iconv_t)-1); }\n' >answer.c
explains in-libc gcc main.c answer.c -o app -liconv
told 'Drop it'; instead -liconv ''; answers

afresh; echo "$ANSWER" >answer.c
for word in -lZLIB_LIBRARY-NOTFOUND -lThreads::Threads '-l${LIBS}' @LIBS@ -lTRUE -lws2_32; do
  explains placeholder gcc main.c answer.c -o app "$word"
  lacks Install echo "$said"
done
told 'Drop it'; instead -lws2_32 ''; answers
afresh; static_lib site/lib answer "$ANSWER"
explains placeholder gcc main.c -o app -lsite/lib -lanswer
instead -lsite/lib "$(told 'Write (.*)')"; answers

afresh; object answer.o c "$ANSWER"; ar rcT libanswer.a answer.o; rm answer.o
explains hollow-archive gcc main.c -o app -L. -lanswer
told 'Build it again'; object answer.o c "$ANSWER"; ar rcT libanswer.a answer.o; "${command[@]}"; answers

afresh; static_lib . answer "$ANSWER"; printf "# Generated by libtool\nold_library='libanswer.a'\n" >libanswer.la
explains unreadable gcc main.c -o app libanswer.la
told 'name the library itself'; instead libanswer.la libanswer.a; answers
