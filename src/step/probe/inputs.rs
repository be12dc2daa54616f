//! A step's own inputs. A test program is tiny, but so are most real links: size only ever counts beside another sign.

use crate::command::response_file::{self, Dialect};
use crate::command::{driver, linker};
use crate::format::elf::Elf;
use crate::format::{bitcode, symbols};
use crate::host::disk::map;
use crate::link::runtime::is_start_file;
use crate::text::{file_name, raw};
use bstr::ByteSlice;
use goblin::elf::section_header::{SHF_EXECINSTR, SHF_GROUP};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use takeover::tool::Tool;
use takeover::triggers::is_library_name;

const MOST_OBJECTS: usize = 3;
/// The largest probe that was measured, in C++, had 6 KB.
const MOST_CODE: u64 = 8 << 10;

const SOURCE_SUFFIXES: &[&str] =
    &["c", "cc", "cpp", "cxx", "c++", "cu", "hip", "f", "for", "f77", "f90", "f95", "f03", "f08", "s", "i", "ii", "m"];

const MODULE_ENTRY: &str = "PyInit_";

pub struct Inputs {
    /// `None` if a response file hides some.
    files: Option<Vec<PathBuf>>,
    pub output: PathBuf,
    pub links: bool,
}

/// An object, or a source that will become one.
struct Unit {
    /// The bytes of machine code that the unit alone has. For a source, the size of its text stands in.
    code: u64,
    is_python_module: bool,
}

impl Inputs {
    pub fn of(argv: &[OsString]) -> Inputs {
        let arguments = argv.get(1..).unwrap_or_default();
        let expanded = response_file::expand(arguments, Dialect::Gnu);
        let is_whole = expanded.is_ok();
        let words = expanded.unwrap_or_else(|_| arguments.to_vec());
        let tool = Tool::named(argv.first().map_or(b"", raw));
        let (files, output, links) = if matches!(tool, Tool::Clang | Tool::Driver | Tool::Nvcc) {
            let line = driver::Line::parse(words);
            (line.values(driver::Meaning::File).map(PathBuf::from).collect(), line.output(), line.links())
        } else {
            let line = linker::Line::parse(words);
            (line.values(linker::Meaning::File).map(PathBuf::from).collect(), line.output().into(), true)
        };
        Inputs { files: is_whole.then_some(files), output, links }
    }

    /// Whether the step is small, and makes no Python module: a just-in-time compiler's are small too.
    pub fn may_be_a_test(&self) -> bool {
        let Some(files) = &self.files else { return false };
        let own =
            files.iter().filter(|file| !is_compilers_object(file_name(file)) && !is_library_name(file_name(file)));
        let units: Vec<_> = own.filter_map(|file| Unit::read(file)).take(MOST_OBJECTS + 1).collect();
        units.len() <= MOST_OBJECTS
            && units.iter().map(|unit| unit.code).sum::<u64>() < MOST_CODE
            && !units.iter().any(|unit| unit.is_python_module)
            && !has_suffix_of_python_module(&self.output)
    }
}

impl Unit {
    fn read(file: &Path) -> Option<Unit> {
        if !file.is_file() {
            return None;
        }
        let bytes = map(file).ok()?;
        let suffix = file.extension().unwrap_or_default();
        if Elf::is_object(bytes) || bitcode::is_bitcode(bytes) {
            let is_entry = |it: &symbols::Symbol| it.is_defined() && it.name.starts_with(MODULE_ENTRY.as_bytes());
            Some(Unit { code: own_code(bytes), is_python_module: symbols::of_object(bytes).iter().any(is_entry) })
        } else if SOURCE_SUFFIXES.iter().any(|known| suffix.eq_ignore_ascii_case(known)) {
            Some(Unit { code: bytes.len() as u64, is_python_module: bytes.contains_str(MODULE_ENTRY) })
        } else {
            None
        }
    }
}

/// Templates and inline functions lie in groups, and come from headers. Bytecode counts as none.
fn own_code(object: &'static [u8]) -> u64 {
    let sections = Elf::parse(object).map(|elf| elf.sections).unwrap_or_default();
    let is_own_code = |flags: u64| flags & u64::from(SHF_EXECINSTR | SHF_GROUP) == u64::from(SHF_EXECINSTR);
    let sizes = sections.iter().filter(|section| is_own_code(section.sh_flags)).map(|section| section.sh_size);
    sizes.fold(0, u64::saturating_add).min(MOST_CODE)
}

/// `crti.o`, `Scrt1.o`, `clang_rt.crtbegin-x86_64.o`, and the `main` of Intel's and NVIDIA's Fortran.
/// Fortran compilers add an object that has `main`.
fn is_compilers_object(name: &[u8]) -> bool {
    is_start_file(name) || matches!(name, b"for_main.o" | b"f90main.o")
}

fn has_suffix_of_python_module(output: &Path) -> bool {
    let name = file_name(output);
    name.ends_with(b".so") && [".cpython-", ".abi3.", ".pypy"].iter().any(|tag| name.contains_str(tag))
}
