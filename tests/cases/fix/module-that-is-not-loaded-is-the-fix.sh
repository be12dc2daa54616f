# shellcheck shell=bash
# The Makefile is right, and the site's folder does not belong in it. Real Environment Modules follow the fix.
shared_lib soft/fftw/3.3.10/lib fftw_site 'int plan(void) { return 42; }'
mkdir -p modules/fftw project
export MODULEPATH=$PWD/modules MODULESHOME=/usr/share/modules
module() { eval "$(/usr/lib/modulecmd.tcl bash "$@")"; }
printf '#%%Module\nprepend-path LIBRARY_PATH %s\nprepend-path LD_LIBRARY_PATH %s\n' "$PWD/soft/fftw/3.3.10/lib"{,} >modules/fftw/3.3.10
cd project || exit
caller plan >main.c
# shellcheck disable=SC2016
printf 'app: main.c\n\tgcc main.c -lfftw_site -o app $(LDLIBS)\n' | tee Makefile >../Makefile

"$LDMEND" run --use=../soft/fftw/3.3.10/lib/libfftw_site.so -- make
has 'each job' "$LDMEND" report
(
  lines=$("$LDMEND" fix --apply)
  [[ $lines == 'module load fftw/3.3.10' ]]
  eval "$lines"
  make
  [[ $(./app) == 42 ]]
  lacks ldmend readelf -SW app
  cmp Makefile ../Makefile
)

# A module that leaves the compiler's search alone is no fix by itself.
sed -i '/ LIBRARY_PATH/d' ../modules/fftw/3.3.10
rm app
if "$LDMEND" run -- make 2>said; then false; fi
has 'module load fftw/3.3.10.* -L' cat said
"$LDMEND" run --use=../soft/fftw/3.3.10/lib/libfftw_site.so -- make
[[ -z $("$LDMEND" fix --apply) ]]
make
prints 42 ./app
