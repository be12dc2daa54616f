# shellcheck shell=bash
# The advice on a word of the line. Quoted dollar signs are for make.
# shellcheck source=tests/cases/followed/lib.sh disable=SC2016
. "$CASES/followed/lib.sh"

afresh; static_lib . answer "$ANSWER"
printf 'gcc main.c -o app -L. -lanswer\r\n' >build.sh
explains carriage-return sh build.sh
eval "$(told 'Convert that file: (.*) FILE')" build.sh; sh build.sh; answers

afresh; static_lib . answer "$ANSWER"
explains pasted gcc main.c -o app -L. $'\xe2\x80\x93lanswer'
instead "${command[-1]}" "$(told 'Type it again: (.*)')"; answers

afresh; shared_lib lib answer "$ANSWER"
explains spaces gcc main.c -o app -Llib -lanswer -Wl, -rpath, "$PWD/lib"
command=("${command[@]::6}"); again "$(told 'Write (.*)')"; answers

afresh; shared_lib lib answer "$ANSWER"
explains empty-word gcc main.c -o app -Llib -lanswer -Wl,-rpath, "$PWD/lib"
command=("${command[@]::6}"); again "$(told 'Write (.*)')"; answers

afresh; static_lib . answer "$ANSWER"
explains one-word gcc main.c -o app -L. '-lanswer -lm'
instead '-lanswer -lm' "$(told 'unquoted: (.*)')"; answers

afresh; static_lib . answer "$ANSWER"
explains empty-folder gcc main.c -o app -L. -L -lanswer
instead "$(told 'or drop the (-L)')" ''; answers

afresh; echo "$ANSWER" >answer.c; mkdir bin
ln -s "$(command -v gcc)" "$(command -v as)" "$(command -v ld)" bin
explains other-linker env "PATH=$PWD/bin" gcc main.c answer.c -o app -fuse-ld=lld
told 'drop that flag'; instead "$(told '(-fuse-ld=lld) asks')" ''; answers

afresh; object answer.o c "$ANSWER"; gcc -c main.c
printf 'app:\n\t$(LD) -pthread main.o answer.o -o app\n' >Makefile
explains compiler-flags make LD=ld
instead LD=ld "$(told 'set (LD=.*)')"; answers

afresh; echo "$ANSWER" >answer.c
explains foreign-option gcc main.c answer.c -o app -Wl,-dead_strip_dylibs
instead -Wl,-dead_strip_dylibs "$(told 'Write (.*)')"; answers
explains foreign-option gcc main.c answer.c -o app -Wl,-install_name,app
instead -Wl,-install_name,app "$(told 'Write (.*)'),app"; answers
explains foreign-option gcc main.c answer.c -o app -Wl,--icf=all
told 'choose the linker'; again -fuse-ld=lld; answers

# The archive's only use is a constructor, so a program without it would still link.
afresh; static_lib . early "$(announcer 42)"; echo 'int main(void) { return 0; }' >main.c
explains foreign-option gcc main.c -o app -Wl,-force_load,libearly.a
instead "${command[-1]}" "$(told 'between (.*) and') libearly.a $(told 'between .* and (.*)')"; answers

afresh; echo "$ANSWER" >answer.c; echo '{ local: *; };' >app.map; mkdir out
explains missing-script env -C out gcc ../main.c ../answer.c -o ../app -Wl,--version-script=app.map
told 'its absolute path'; instead "${command[-1]}" "-Wl,--version-script=$PWD/app.map"; answers
