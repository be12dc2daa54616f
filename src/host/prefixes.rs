//! The installations that the environment names, as loaded modules and package managers set it.

use crate::text::raw;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// The entries of a variable that lists folders.
pub fn listed_in(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).unwrap_or_default();
    env::split_paths(&list).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

/// Whether a shell would find a file for this command. To it, an empty entry of `PATH` is the working folder.
pub fn is_command(word: &OsStr) -> bool {
    if raw(word).contains(&b'/') {
        return Path::new(word).is_file();
    }
    env::var_os("PATH").is_some_and(|list| env::split_paths(&list).any(|folder| folder.join(word).is_file()))
}

/// Whether a variable of this name holds the top of an installation.
pub fn names_a_prefix(name: &[u8]) -> bool {
    let is_known =
        ["CMAKE_PREFIX_PATH", "CONDA_PREFIX", "CUDA_PATH", "ROCM_PATH", "MKLROOT"].map(str::as_bytes).contains(&name);
    let is_named_so =
        name.starts_with(b"EBROOT") || [&b"_ROOT"[..], b"_DIR", b"_HOME"].iter().any(|end| name.ends_with(end));
    is_known || is_named_so && !name.starts_with(b"XDG_")
}

/// In the order of the variables' names.
pub fn in_environment() -> Vec<PathBuf> {
    let mut variables: Vec<_> = env::vars_os().filter(|(name, _)| names_a_prefix(raw(name))).collect();
    variables.sort();
    variables.iter().flat_map(|(_, list)| env::split_paths(list)).filter(|prefix| prefix.is_absolute()).collect()
}

/// A text with `$NAME` and `${NAME}` filled in, as Tcl and pkg-config write them. `None` if one is not known.
pub fn expand(text: &[u8], value_of: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Option<Vec<u8>> {
    let mut parts = text.split(|&byte| byte == b'$');
    let mut expanded = parts.next()?.to_vec();
    for part in parts {
        let inner = part.strip_prefix(b"{").unwrap_or(part);
        let (name, rest) =
            inner.split_at(inner.iter().take_while(|it| it.is_ascii_alphanumeric() || **it == b'_').count());
        expanded.extend(value_of(name)?);
        expanded.extend(if part.starts_with(b"{") { rest.strip_prefix(b"}")? } else { rest });
    }
    Some(expanded)
}
