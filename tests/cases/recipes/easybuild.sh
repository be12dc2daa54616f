# shellcheck shell=bash
# EasyBuild builds, installs and checks a package whose static link lacks an archive. It hides the build's output.
needs easybuild
shared_lib "$PWD/site" pmi 'int pmi(void) { return 42; }'
mkdir app-1
caller pmi >app-1/main.c
echo "app: main.c ; gcc -static main.c -L$PWD/site -lpmi -o app" >app-1/Makefile
tar -czf app-1.tar.gz app-1
cat >app-1.eb <<'EB'
easyblock = 'MakeCp'
name = 'app'
version = '1'
homepage = 'none'
description = 'Prints a number'
toolchain = SYSTEM
sources = [SOURCE_TAR_GZ]
files_to_copy = [(['app'], 'bin')]
sanity_check_paths = {'files': ['bin/app'], 'dirs': []}
sanity_check_commands = ['app | grep -x 42']
moduleclass = 'tools'
EB
eb=(env "HOME=$PWD" MODULES_CMD=/usr/lib/modulecmd.tcl eb app-1.eb "--prefix=$PWD/easy"
  --modules-tool=EnvironmentModules --module-syntax=Tcl "--tmpdir=$PWD/tmp" --allow-use-as-root-and-accept-consequences)

if "${eb[@]}" >said 2>&1; then false; fi
has 'cannot find -lpmi' grep -rh pmi tmp

"$LDMEND" run -- "${eb[@]}" >said 2>&1 || { cat said; false; }
has '^ldmend.*pmi' cat said
prints 42 easy/software/app/1/bin/app

# The permanent fix of a missing library is two options of the easyconfig. With them EasyBuild needs no ldmend.
shared_lib "$PWD/my site" mesh 'int mesh_cells(void) { return 42; }'
caller mesh_cells >app-1/main.c
echo "app: main.c ; gcc \$(LDFLAGS) main.c -L'$PWD/my site' -o app" >app-1/Makefile
tar -czf app-1.tar.gz app-1
"$LDMEND" run --journal journal -- "${eb[@]}" --rebuild >said 2>&1 || { cat said; false; }
"$LDMEND" fix --journal journal 2>&1 | grep -o 'preconfigopts = .*' >>app-1.eb
"${eb[@]}" --rebuild >said 2>&1 || { cat said; false; }
prints 42 easy/software/app/1/bin/app
lacks ldmend readelf -SW easy/software/app/1/bin/app
