# shellcheck shell=bash
# Programs that take on the rights of the user or group nobody, held against the real loader.
# shellcheck disable=SC2016  # The tokens are the loader's.
[[ $EUID == 0 ]] || skip "only root can give a file away"
# nobody must be able to read the libraries.
open=$(mktemp -d)
trap 'rm -rf "$open"' EXIT
chmod 755 "$open"
cd "$open" || exit

shared_lib lib pmi 'int pmi(void) { return 42; }'
caller pmi >main.c
caller outer >outer.c
outer='int pmi(void); int outer(void) { return pmi(); }'
shared_lib first outer "$outer" -Llib -lpmi '-Wl,-rpath,$ORIGIN/../lib'
shared_lib inside outer "$outer" -Llib -lpmi '-Wl,-rpath,/.$ORIGIN/../lib'
gcc -shared -fPIC -x c - '-Wl,-soname,$ORIGIN/libnamed.so' -o libnamed.so <<<'int pmi(void) { return 42; }'
gcc main.c -Llib -lpmi "-Wl,-rpath,$PWD/lib" -o starts-absolute
gcc outer.c -Lfirst -louter "-Wl,-rpath,$PWD/first" -o starts-origin-of-a-library
gcc main.c -Llib -lpmi '-Wl,-rpath,$ORIGIN/lib' -o stops-origin
gcc main.c -Llib -lpmi '-Wl,--disable-new-dtags,-rpath,${ORIGIN}/lib' -o stops-origin-in-rpath
gcc outer.c -Linside -louter -Wl,-rpath-link,lib "-Wl,-rpath,$PWD/inside" -o stops-origin-inside-an-entry
gcc main.c ./libnamed.so -o stops-origin-in-a-name
gcc main.c -Llib -lpmi -o stops-variable

for program in starts-* stops-*; do
  path=(); [[ $program != *-variable ]] || path=("LD_LIBRARY_PATH=$PWD/lib")
  chown 65534:65534 "$program"
  for mode in 755 4755 2755 2745; do
    chmod $mode "$program"
    expected=0; [[ $program == starts-* || $mode == 755 || $mode == 2745 ]] || expected=1
    real=0; env "${path[@]}" "./$program" || real=1
    told=0; env "${path[@]}" "$LDMEND" check --env "./$program" || told=$?
    echo "$program, mode $mode: $expected expected, $real by the loader, $told by ldmend"
    [[ $real == "$expected" && $told == "$expected" ]]
  done
done
