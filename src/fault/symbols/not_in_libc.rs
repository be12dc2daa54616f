//! A function that old code expects of the C library: one that glibc has retired, has only as a macro, or never had.

use crate::fault::Fault;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use crate::link::phrase;
use crate::text::{is_among, os};
use bstr::ByteSlice;

/// Names, what they are, and what to do.
const NAMES: &[(&str, &str, &str)] = &[
    (
        "major minor makedev",
        "a macro that <sys/types.h> has not had since glibc 2.28",
        "Add #include <sys/sysmacros.h>",
    ),
    ("assert", "a macro", "Add #include <assert.h>"),
    ("stricmp _stricmp strcmpi", "a function of Windows", "Call strcasecmp, of <strings.h>"),
    ("strnicmp _strnicmp", "a function of Windows", "Call strncasecmp, of <strings.h>"),
    ("itoa _itoa ltoa", "a function of Windows", "Call snprintf, with %d or %ld"),
    ("strlcpy strlcat", "a function of BSD that glibc has only since 2.38", "Install libbsd, and add -lbsd"),
];

/// What takes the place of a retired name.
const SUCCESSORS: &[(&str, &str)] = &[
    ("stime", "Call clock_settime"),
    ("sys_errlist _sys_errlist sys_nerr _sys_nerr", "Call strerror"),
    ("sys_siglist _sys_siglist", "Call strsignal"),
    ("ustat", "Call statfs"),
];

/// The headers of GNU libiconv and gettext rename the functions that glibc has itself.
const RENAMED: &[(&str, &str)] = &[("libiconv", "iconv"), ("libintl_", "intl")];

pub fn check(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    let (wants, subject) = (analysis.wants(need), os(need.name));
    if let Some((_, what, cure)) = NAMES.iter().find(|(names, ..)| is_among(need.name, names)) {
        return Some(Fault::new(subject, format!("{wants}, which is {what}"), cure));
    }
    if ["__builtin_", "_mm_", "_mm256_", "_mm512_"].iter().any(|start| need.name.starts_with_str(start)) {
        let problem = format!("{wants}, which is built into a compiler, and was not known to the one that compiled it");
        return Some(Fault::new(subject, problem, "Include its header, or use a newer compiler"));
    }
    if let Some((_, library)) = RENAMED.iter().find(|(start, _)| need.name.starts_with_str(start)) {
        let problem = format!("{wants}, so it was compiled with the header of a lib{library} that is not within reach");
        let cure = format!("Add -L and -Wl,-rpath for that installation and -l{library}, or compile without its -I");
        return Some(Fault::new(library, problem, cure));
    }
    let mut family = analysis.libraries.iter().filter(|(_, file)| analysis.link.family_member(file).is_some());
    let (_, library) =
        family.find(|(_, file)| file.dynamic().is_some_and(|it| it.symbols().old_versions.contains(need.name)))?;
    let cure = match SUCCESSORS.iter().find(|(names, _)| is_among(need.name, names)) {
        Some((_, cure)) => (*cure).into(),
        None if need.name.starts_with(b"xdr") => "Install libtirpc, and add -ltirpc".into(),
        None if need.name.starts_with(b"__") && !need.name.ends_with(b"_hook") => {
            format!("The headers of an older glibc led to it: build {} again here", analysis.named(need.by))
        }
        None => "The code must do without it".into(),
    };
    let problem = format!("{wants}, which {} keeps only for programs that were linked long ago", phrase::file(library));
    Some(Fault::new(subject, problem, cure))
}
