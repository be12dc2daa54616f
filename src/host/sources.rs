//! Where a build folder's sources are, as CMake, Meson or configure was told.

use super::disk::{map, real};
use crate::text::path;
use bstr::ByteSlice;
use std::path::{Path, PathBuf};

/// `None` unless this is the top of a build folder.
pub fn of_build_folder(top: &Path) -> Option<PathBuf> {
    let marks = [
        ("CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL="),
        ("meson-logs/meson-log.txt", "Source dir: "),
        ("config.status", "srcdir="),
    ];
    let in_file = |(file, start): &(&str, &str)| {
        let value = map(&top.join(file)).ok()?.lines().find_map(|line| line.strip_prefix(start.as_bytes()))?;
        Some(top.join(path(value.trim_with(|letter| letter == '\''))))
    };
    // Meson's log is there while it first configures, and each later command may start it afresh.
    of_meson(top).or_else(|| marks.iter().find_map(in_file)).map(|source| real(&source))
}

fn of_meson(top: &Path) -> Option<PathBuf> {
    let info: serde_json::Value = serde_json::from_slice(map(&top.join("meson-info/meson-info.json")).ok()?).ok()?;
    info["directories"]["source"].as_str().map(PathBuf::from)
}
