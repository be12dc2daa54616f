//! A build links with `$(LD)` and means its compiler, while the environment says `LD=ld`.
//!
//! To take the `-Wl,` off would not do: the start files and the language's run time are missing too.

use crate::fault::Fault;
use crate::link::Link;
use crate::link::phrase::{quoted, source_of};
use crate::text::{path, raw};

/// Flags that only a compiler takes.
const STARTS: &[&str] = &[
    "-Wl,",
    "-Xlinker",
    "-march=",
    "-mtune=",
    "-fPIC",
    "-fpic",
    "-fopenmp",
    "-pthread",
    "-std=",
    "-Wall",
    "-m64",
    "-rdynamic",
    "-fno-common",
    "-fstack-protector",
    "-fvisibility",
];

pub fn check(link: &Link) -> Option<Fault> {
    let mut options = link.line.items.iter().map(|item| &link.line.words[item.words.start]);
    let flag = options.find(|word| STARTS.iter().any(|start| raw(word).starts_with(start.as_bytes())))?;
    let is_from_a_compiler =
        link.inputs.iter().any(|input| input.name.stem() == "libgcc" || input.name.stem() == "libc");
    let problem = format!("the linker was given {}, which is a compiler's flag", quoted(flag));
    let cure = match is_from_a_compiler {
        true => "Give it to the compiler as it is, with no -Wl, or -Xlinker in front of it".into(),
        false => format!(
            "Link through the compiler, which also adds the start files and run times: set LD={}",
            compiler(link)
        ),
    };
    Some(Fault::new(flag, problem, cure))
}

/// The one that links objects of these languages.
fn compiler(link: &Link) -> &'static str {
    let sources = link.resolution().loaded.iter().filter_map(|loaded| source_of(loaded.bytes));
    let endings: Vec<_> =
        sources.filter_map(|source| path(source).extension()).map(|it| raw(it).to_ascii_lowercase()).collect();
    let uses_mpi = link.resolution().unresolved().any(|(name, _)| name.to_ascii_lowercase().starts_with(b"mpi_"));
    let [plain, mpi] = if endings.iter().any(|ending| ending.starts_with(b"f")) {
        ["gfortran", "mpif90"]
    } else if endings.iter().any(|ending| matches!(&ending[..], b"cc" | b"cpp" | b"cxx")) {
        ["g++", "mpicxx"]
    } else {
        ["gcc", "mpicc"]
    };
    if uses_mpi { mpi } else { plain }
}
