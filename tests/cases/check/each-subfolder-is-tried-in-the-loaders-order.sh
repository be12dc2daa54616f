# shellcheck shell=bash
# Each subfolder that any x86-64 loader knows has a build of the library, which tells where it lies. The one that the
# real loader takes is removed, until none is left. This holds for whichever processor runs the test.
uses glibc2.17 cuda11.2
folders=(. glibc-hwcaps/x86-64-v{2,3,4,9})
for folder in {tls/,}{haswell/,xeon_phi/,x86_64/,}{avx512_1/,}{x86_64/,}; do [[ -z $folder ]] || folders+=("${folder%/}"); done
old=$TOOLCHAINS/glibc2.17/sysroot/lib64
echo 'int puts(const char *); extern char where[]; int main(void) { return puts(where) < 0; }' >main.c
for folder in "${folders[@]}"; do shared_lib "all/$folder" where "char where[64] = \"$folder\";" -nostdlib; done

# in_turn PROGRAM
in_turn() {
  local taken told=0
  cp -a all/. lib
  while taken=$("$1" 2>/dev/null); do
    [[ $("$LDMEND" check "$1" | grep -o '/.*libwhere.so.1') -ef lib/$taken/libwhere.so.1 ]]
    rm "lib/$taken/libwhere.so.1"
    told=$((told + 1))
  done
  [[ $told -ge 2 ]]
  if "$LDMEND" check "$1"; then false; fi
}
gcc main.c -Lall -lwhere "-Wl,-rpath,$PWD/lib" -o app
in_turn ./app
(needs cuda11.2; old_gcc main.c -Lall -lwhere "-Wl,-rpath,$PWD/lib:$old,--dynamic-linker=$old/ld-2.17.so" -o old)
in_turn ./old
