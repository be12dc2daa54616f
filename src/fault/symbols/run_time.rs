//! A library that a language or compiler flag brings, in a link that was made by another driver or without the flag.

use crate::fault::Change;
use crate::fault::Fault;
use crate::host::disk::FileRef;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use crate::link::runtime::family_stem;
use crate::link::search::stem;
use crate::link::{OutputKind, phrase};
use bstr::ByteSlice;
use std::ffi::OsStr;

struct RunTime {
    /// The libraries that supply it. The first that is within reach is asked what it has.
    stems: &'static str,
    /// The starts of symbols that can only be its own.
    starts: &'static str,
    what: &'static str,
    cure: &'static str,
    /// Whether to name the library is all that the right compiler or flag would have done.
    is_added: bool,
}

const fn row(stems: &'static str, starts: &'static str, what: &'static str, cure: &'static str) -> RunTime {
    RunTime { stems, starts, what, cure, is_added: true }
}

/// One that is explained and never added: it must come first, or it has several builds to choose from.
const fn told(stems: &'static str, starts: &'static str, what: &'static str, cure: &'static str) -> RunTime {
    RunTime { is_added: false, ..row(stems, starts, what, cure) }
}

const RUN_TIMES: &[RunTime] = &[
    // First, since the script libm.so names it too.
    row("libmvec", "", "glibc's vector maths library", "Add -lmvec after it"),
    row("libm", "", "the maths library", "Add -lm after it"),
    row("libpthread", "", "the threads library", "Link with -pthread"),
    row("libdl", "", "libdl", "Add -ldl after it"),
    row("librt", "", "librt", "Add -lrt after it"),
    row("libutil", "", "libutil", "Add -lutil after it"),
    row("libresolv", "", "libresolv", "Add -lresolv after it"),
    row("libatomic", "__atomic_", "the atomics library", "Add -latomic after it"),
    row("libquadmath", "", "GCC's quad-precision library", "Add -lquadmath after it"),
    told("libcaf_single libcaf_mpi", "_gfortran_caf_", "a coarray run time", "Add -lcaf_single, or link with caf"),
    row("libgfortran", "_gfortran_", "the Fortran run time", "Add -lgfortran after it"),
    row(
        "libc++",
        "_ZNSt3__1 _ZNKSt3__1 _ZTVNSt3__1 _ZTINSt3__1 _ZTTNSt3__1",
        "libc++, LLVM's C++ run time",
        "Add -lc++ after it, with the -L of the clang that compiled it",
    ),
    row("libstdc++", "", "the C++ run time", "Add -lstdc++ after it"),
    row("libstdc++fs", "", "GCC's file system library", "Add -lstdc++fs after it"),
    row("libgcov", "__gcov_", "GCC's coverage run time", "Link with gcc --coverage, of the GCC that compiled it"),
    told("libclang_rt.profile", "llvm_gcda_ llvm_gcov_", "LLVM's coverage run time", "Link with clang --coverage"),
    told("libasan", "__asan_", "AddressSanitizer's run time", "Link with -fsanitize=address"),
    told("libtsan", "__tsan_", "ThreadSanitizer's run time", "Link with -fsanitize=thread"),
    told("libubsan", "__ubsan_", "the undefined behaviour sanitizer's run time", "Link with -fsanitize=undefined"),
    row(
        "libcudart libcudart_static",
        "__cudaRegisterF __cudaRegisterVar __cudaUnregister __cudaPushCall __cudaPopCall",
        "the CUDA run time",
        "Link with nvcc, or add -lcudart with -L and -Wl,-rpath for the toolkit's libraries",
    ),
    row("libcudadevrt", "__fatbinwrap_", "CUDA's device run time", "Link with nvcc, or add -lcudadevrt"),
    row(
        "libifcoremt libifcore",
        "for_write_ for_read_ for_set_reentrancy for_set_fpe_ for_alloc_allocatable for_allocate for_dealloc \
            for_check_mult_overflow for_stop_core for_rtl_ for_cpystr for_cpstr for_emit_diagnostic",
        "Intel's Fortran run time",
        "Add -lifcoremt, with -L and -Wl,-rpath for the lib folder of the ifx that compiled it",
    ),
    row(
        "libsvml",
        "__svml_",
        "Intel's vector maths library",
        "Add -lsvml, with -L and -Wl,-rpath for the compiler's lib folder",
    ),
    row(
        "libimf",
        "__libm_sse2_",
        "Intel's maths library",
        "Add -limf, with -L and -Wl,-rpath for the compiler's lib folder",
    ),
    row(
        "libirc libintlc",
        "_intel_fast_ __intel_",
        "the support library of Intel's compilers",
        "Add -lirc, with -L and -Wl,-rpath for the compiler's lib folder",
    ),
    row("libsycl", "_ZN4sycl _ZNK4sycl __sycl_register", "the SYCL run time", "Link with icpx -fsycl"),
    row(
        "libFortranRuntime libflang_rt.runtime",
        "_FortranA",
        "flang's run time",
        "Link with flang, or add -L for its lib folder and -lFortranRuntime -lFortranDecimal -lm",
    ),
    row("libFortranDecimal", "_ZN7Fortran7decimal", "flang's decimal library", "Add -lFortranDecimal after it"),
    row(
        "libamdhip64",
        "__hipRegister __hipUnregister __hipPushCall __hipPopCall",
        "the HIP run time",
        "Link with hipcc, or add -lamdhip64 with -L and -Wl,-rpath for ROCm's libraries",
    ),
];

impl RunTime {
    fn is_named_by(&self, name: &[u8]) -> bool {
        self.starts.split_terminator(' ').any(|start| name.starts_with_str(start))
    }

    /// The installed library that has the symbol. Sanitizers are never asked, as they also stand in for much of libc.
    fn library(&self, analysis: &LinkAnalysis, name: &[u8]) -> Option<FileRef> {
        if !self.is_added {
            return None;
        }
        let (search, reach) = (&analysis.link.search, analysis.reach);
        let find = |stem: &str| match self.is_named_by(name) {
            true => reach.library(stem.as_ref()),
            false => search.usable(search.all_folders(), &reach.file_names(stem.as_ref())),
        };
        // A project's own libutil or librt is no run time.
        let is_genuine =
            |file: &FileRef| family_stem(stem(file.name())).is_none() || analysis.link.family_member(file).is_some();
        self.stems.split(' ').filter_map(find).filter(is_genuine).find(|file| reach.definer(file, name).is_some())
    }
}

/// The counters of GCC's coverage have another layout in each release.
fn is_of_another_gcc(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> bool {
    need.name.starts_with(b"__gcov_")
        && phrase::gcc_release(need.by.bytes) != super::newer_toolchain::linking_gcc(analysis.link)
}

pub fn check(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    let by_name = RUN_TIMES.iter().find(|run_time| run_time.is_named_by(need.name));
    let (run_time, library) = match by_name {
        Some(run_time) => (run_time, run_time.library(analysis, need.name)),
        None => RUN_TIMES.iter().find_map(|run_time| Some((run_time, Some(run_time.library(analysis, need.name)?))))?,
    };
    // One that is on the line and lacks the symbol is of another release, and the flag would change nothing.
    let is_it = |stem: &OsStr| run_time.stems.split(' ').any(|known| stem == known);
    if analysis.libraries.iter().any(|(_, file)| is_it(stem(file.name()))) {
        return None;
    }
    let subject = run_time.stems.split(' ').next()?;
    let problem = format!("{} from {}, which is not on the line", analysis.wants(need), run_time.what);
    let is_clangs_library = analysis.link.output_kind == OutputKind::Library
        && analysis.objects().take(64).any(|it| phrase::producer(it.bytes).contains_str("clang"));
    Some(match library {
        Some(library) if !is_of_another_gcc(analysis, need) => {
            Fault::new(subject, problem, run_time.cure).repaired_by(Change::Add { library })
        }
        _ if subject.ends_with("san") && is_clangs_library => {
            let cure = "clang leaves it to the program that loads the library. Drop --no-undefined and -z defs, or link with -shared-libsan";
            Fault::new(subject, problem, cure)
        }
        _ => Fault::new(subject, problem, run_time.cure),
    })
}

/// LTO bytecode does not list its calls of what the compiler knows as built-ins, and of those only the maths library's
/// can be missing. The second link shows whether that was the fault.
pub fn for_bytecode(analysis: &LinkAnalysis) -> Option<Fault> {
    let (link, libm) = (analysis.link, OsStr::new("libm"));
    let has_libm = analysis.libraries.iter().any(|(_, file)| link.family_member(file) == Some(libm));
    if !analysis.resolution.has_bytecode || !analysis.strictness.for_objects || has_libm {
        return None;
    }
    let library = link.search.usable(link.search.all_folders(), &analysis.reach.file_names(libm))?;
    let fault = Fault::new(libm, "LTO bytecode may call the maths library, which is not on the line".into(), "Add -lm");
    Some(fault.repaired_by(Change::Add { library }).doubted_if(true))
}
