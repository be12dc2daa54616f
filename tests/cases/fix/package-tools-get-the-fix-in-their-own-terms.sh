# shellcheck shell=bash
# Stand-ins for Spack and EasyBuild each build in a folder that they then delete.
printf '#include <math.h>\nint main(int n, char **v) { return cbrt(n) != 1; }\n' >main.c
mkdir easybuild
cat >easybuild/main.py <<'PY'
import pathlib, subprocess, tempfile
with tempfile.TemporaryDirectory(dir=".") as stage:
    pathlib.Path(stage, "Makefile").write_text("app:\n\tgcc ../main.c -o app\n")
    subprocess.check_call(["make"], cwd=stage)
PY
"$LDMEND" run --journal eb -- python3 -m easybuild.main cube-1.0.eb
has 'easyconfig cube-1.0.eb.*: preconfigopts.*LDFLAGS.* -lm ' "$LDMEND" fix --journal eb
SPACK_SHORT_SPEC='cube@1.0%gcc' "$LDMEND" run --journal spack -- python3 easybuild/main.py
has 'spack install cube ldflags=.* -lm ' "$LDMEND" fix --journal spack
