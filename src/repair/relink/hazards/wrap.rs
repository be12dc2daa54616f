//! `--wrap` reaches into an archive, and not into a shared library.

use super::Judged;
use crate::command::linker::Meaning;
use crate::fault::Reason;
use crate::host::disk::FileRef;
use crate::repair::relink::layout::{Layout, Why};
use crate::repair::relink::objection::Objection;
use crate::text::{Shown, is_among, listed, raw, symbol};

pub(super) const ALLOCATORS: &str = "malloc calloc realloc reallocarray free cfree memalign posix_memalign aligned_alloc valloc pvalloc malloc_usable_size";

/// The starts of the names that I/O profilers such as Darshan wrap. Missing some of those calls changes no result.
const INPUT_OUTPUT: &str = "open __open creat close dup fileno mkstemp mkostemp read write pread pwrite lseek __xstat __lxstat __fxstat stat \
    lstat fstat mmap fsync fdatasync aio_ lio_listio rename fopen fdopen freopen fclose fflush fwrite fread fput fget putw getw _IO_ getc putc \
    printf fprintf vprintf vfprintf fscanf vfscanf __isoc99_ fseek fsetpos rewind \
    access unlink mkdir rmdir ftruncate truncate";

/// How many names a note lists.
const SHOWN: usize = 3;

pub(super) fn bypassed(judged: &Judged) -> Option<Objection> {
    let layout = judged.layout;
    let cause = layout.cause()?;
    for name in wrapped(layout) {
        let caller = shared_caller(layout, name);
        let splits_the_heap = is_in_new_libc(layout, name) && is_among(name, ALLOCATORS);
        if splits_the_heap || caller.is_some() && !is_profiled(layout, name) {
            let why =
                format!("--wrap={} does not reach shared libraries. Install the archive, or drop --wrap", Shown(name));
            let library = caller.filter(|file| !layout.link.is_runtime(file)).unwrap_or(cause);
            return Some(Objection::new(Reason::WrapBypassed, library, why));
        }
    }
    None
}

/// The note for wrappers that only miss some calls.
pub(super) fn unseen_calls(judged: &Judged) -> Option<String> {
    let layout = judged.layout;
    let mut unseen = wrapped(layout);
    unseen.retain(|name| is_in_new_libc(layout, name) || shared_caller(layout, name).is_some());
    if unseen.is_empty() {
        return None;
    }
    let more = if unseen.len() > SHOWN { " and more" } else { "" };
    let names = listed(unseen.iter().take(SHOWN).map(|name| symbol(name)));
    Some(format!("--wrap does not see calls to {names}{more} from shared libraries"))
}

/// The names that have a wrapper in the link, each once.
fn wrapped<'a>(layout: &Layout<'a>) -> Vec<&'a [u8]> {
    let mut names = Vec::new();
    for name in layout.link.line.values(Meaning::Wrap).map(raw) {
        if layout.resolution.definitions.contains_key(&[b"__wrap_", name].concat()[..]) && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// A library that calls the symbol, and whose archive would have called the wrapper.
fn shared_caller(layout: &Layout, name: &[u8]) -> Option<FileRef> {
    let calls = |file: &FileRef| {
        let Some(library) = file.dynamic() else { return false };
        library.relocated().looked_up.contains(name)
            || library.symbols().exports.get(name).is_some_and(|own| library.binds_directly(own))
    };
    let forms = layout.forms.iter().filter(|form| form.for_archive && !matches!(form.why, Why::Family | Why::Unwinder));
    forms.map(|form| form.file).find(calls)
}

/// Whether the symbol is of a part of the C library that the mend makes shared.
fn is_in_new_libc(layout: &Layout, name: &[u8]) -> bool {
    layout.forms.iter().any(|form| form.for_archive && form.why == Why::Family && form.file.offers(name))
}

/// A profiler's wrapper passes the call on to `__real_NAME`. A mock does not.
fn is_profiled(layout: &Layout, name: &[u8]) -> bool {
    let libc = layout.link.c_library.as_ref().and_then(|libc| libc.shared);
    let is_libcs = is_in_new_libc(layout, name) || libc.is_some_and(|libc| libc.offers(name));
    // Under --wrap, only a reference to `__real_NAME` asks for the name itself.
    let passes_on = layout.resolution.callers(name).any(|by| !layout.places[by.part].file.is_shared());
    is_libcs && passes_on && INPUT_OUTPUT.split_whitespace().any(|start| name.starts_with(start.as_bytes()))
}
