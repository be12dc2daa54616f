//! The package tool above a step. Its user cannot edit the build, and knows it by the package's name.

use crate::host::process::{Ancestor, BuildTool, ancestors};
use crate::journal::context::{Package, Role, Trace};
use crate::text::{Word, file_name, os, path, raw};
use bstr::ByteSlice;
use std::env;
use std::path::Path;

pub const CARGO: &str = "cargo";
pub const EASYBUILD: &str = "easybuild";
pub const F2PY: &str = "f2py";
pub const GO: &str = "go";
pub const PIP: &str = "pip";
pub const R: &str = "R";
pub const SPACK: &str = "spack";

/// The flag of rustc's that makes it ask for archives.
pub const CRT_STATIC: &str = "+crt-static";
/// Either is set wherever Cray's wrappers are loaded.
const CRAY_VARIABLES: &[&str] = &["CRAYPE_VERSION", "CRAYPE_DIR"];

pub fn vendor_variables() -> Vec<String> {
    CRAY_VARIABLES.iter().filter(|name| env::var_os(name).is_some()).map(ToString::to_string).collect()
}

fn above() -> impl Iterator<Item = Ancestor> {
    ancestors().take_while(|process| !process.starts_the_build())
}

fn running(program: &str) -> Option<Ancestor> {
    above().find(|process| process.argv.first().is_some_and(|name| file_name(name.as_ref()) == program.as_bytes()))
}

/// The `Name:` of a Python source package, or else the folder's.
fn python_name(folder: &Path) -> Option<Word> {
    let marks = ["PKG-INFO", "pyproject.toml", "setup.py"];
    let top = folder.ancestors().find(|above| marks.iter().any(|mark| above.join(mark).exists()))?;
    let about = std::fs::read(top.join("PKG-INFO")).unwrap_or_default();
    Some(Word::new(os(about.lines().find_map(|line| line.strip_prefix(b"Name: ")).unwrap_or(file_name(top)))))
}

/// The outermost tool counts, since Spack and EasyBuild run the others.
pub fn of_this_step(folder: &Path) -> Option<Package> {
    let package = |tool: &str, name| Some(Package { tool: tool.into(), name });
    if let Some(spec) = env::var_os("SPACK_SHORT_SPEC") {
        return package(SPACK, raw(&spec).split(|byte| b"@ %".contains(byte)).next().map(os).map(Word::new));
    }
    if let Some(process) = above().find(|process| process.argv.iter().any(|word| word == "easybuild.main")) {
        let easyconfig = process.argv.iter().find(|word| raw(word).ends_with(b".eb"));
        return package(EASYBUILD, easyconfig.map(|file| Word::new(os(file_name(path(raw(file)))))));
    }
    if above().any(|process| process.tool() == Some(BuildTool::Pip)) {
        return package(PIP, python_name(folder));
    }
    if above().any(|process| matches!(process.command_name(), b"f2py" | b"f2py3" | b"numpy.f2py")) {
        return package(F2PY, None);
    }
    if let Some(name) = env::var_os("R_PACKAGE_NAME") {
        return package(R, Some(Word(name)));
    }
    if running("rustc").is_some() {
        return package(CARGO, env::var_os("CARGO_PKG_NAME").map(Word));
    }
    let is_go = running("go").is_some() && ["link", "cgo"].iter().any(|tool| running(tool).is_some());
    if is_go { package(GO, None) } else { None }
}

/// rustc writes the whole line of its linker, so no file of the user's has those words.
pub fn blame_rustc(traces: &mut [Trace]) {
    let Some(rustc) = running("rustc") else { return };
    let asked = rustc.argv.iter().any(|word| raw(word).contains_str(CRT_STATIC));
    for trace in traces.iter_mut().filter(|trace| trace.wrapper.is_none()) {
        let was_passed_on = |word: &Word| {
            rustc.argv.iter().any(|own| raw(own).contains_str("link-arg") && raw(own).contains_str(raw(word)))
        };
        if trace.words.iter().all(was_passed_on) {
            continue;
        }
        trace.compiler = Some(Word::new("rustc"));
        if asked && trace.role == Role::Switch {
            (trace.words, trace.part) = (vec![Word::new(CRT_STATIC)], None);
        }
    }
}
