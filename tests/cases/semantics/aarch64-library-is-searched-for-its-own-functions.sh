# shellcheck shell=bash
# The program overrides a function of the library. That is safe unless the library reaches its own without the loader:
# by a call, by a jump, or by its address.
echo 'int hook(void) { return 42; } int run(void); int main(void) { return run() != 42; }' >main.c
hook='__attribute__((weak, noinline)) int hook(void) { return 7; }'

# link SOURCE FLAG...
link() {
  aarch64-linux-gnu-gcc -O2 -shared -fPIC -x c - -o libpmi.so "${@:2}" <<<"$hook $1"
  "$LDMEND" run -- aarch64-linux-gnu-gcc -static main.c -L. -lpmi -o app 2>said
}
link 'int run(void) { return 42; }' -Wl,-Bsymbolic-functions
qemu-aarch64 -L /usr/aarch64-linux-gnu ./app
for use in 'return hook() + 1;' 'return hook();'; do
  if link "int run(void) { $use }" -Wl,-Bsymbolic-functions; then false; fi
  has bound-directly cat said
done
for model in small tiny; do
  protected='int run(void) { int (*volatile to)(void) = own; return to(); }'
  if link "static int own(void) __attribute__((alias(\"hook\"))); $protected" -mcmodel=$model; then false; fi
  has bound-directly cat said
done
