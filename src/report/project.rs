//! The project that the user is in: which builds are its own, and which files.

use super::explain::Sample;
use super::origin::configure::Configured;
use super::origin::document::{Document, DocumentCache};
use super::origin::generator;
use crate::host::disk::real;
use crate::journal::{Outcome, Record};
use crate::text::{file_name, folder_of, shown};
use rustix::fs::{Access, access};
use std::path::{Path, PathBuf};

/// A file below such a path is an installed package's, or a copy that a tool fetched.
const INSTALLED: &[&str] = &[
    "site-packages",
    "dist-packages",
    "node_modules",
    "_deps",
    "spack-stage",
    ".cargo/registry",
    "lib/pkgconfig",
    "lib64/pkgconfig",
    "share/pkgconfig",
    "lib/cmake",
    "lib64/cmake",
    "share/cmake",
    "share/openmpi",
    "lib/R",
];

pub struct Project {
    here: PathBuf,
    /// The top of the Git work tree, or else the working folder.
    root: PathBuf,
}

/// A folder that holds many projects.
fn is_common(folder: &Path) -> bool {
    folder.parent().is_none()
        || folder == std::env::temp_dir()
        || std::env::home_dir().is_some_and(|it| real(&it) == folder)
}

/// Whether a path is of the project in this folder.
fn holds(folder: &Path, path: &Path) -> bool {
    if is_common(folder) {
        path == folder || path.is_file() && folder_of(path) == folder
    } else {
        path.starts_with(folder)
    }
}

impl Project {
    pub fn here() -> Project {
        let here = std::env::current_dir().unwrap_or_default();
        let top = here.ancestors().take_while(|above| !is_common(above)).find(|above| above.join(".git").exists());
        Project { root: top.unwrap_or(&here).into(), here }
    }

    /// Whether the record shows its build to be this project's.
    pub fn owns_build(&self, record: &Record) -> bool {
        let folder = Path::new(&record.folder);
        let tools = record.context.iter().flat_map(|context| &context.tools).filter_map(|tool| tool.folder.as_ref());
        let traces = record.context.iter().flat_map(|context| &context.traces);
        let files =
            traces.filter(|trace| trace.wrapper.is_none()).filter_map(|it| it.found.as_ref()?.place.file.as_ref());
        let mut paths = [&record.folder].into_iter().chain(tools).chain(files);
        paths.any(|path| holds(&self.root, path.0.as_ref()))
            || record.outcome == Outcome::Finished && holds(folder, &self.here)
    }

    fn source_folders(&self, sample: &Sample, cache: &mut DocumentCache) -> Vec<PathBuf> {
        let mut folders = vec![self.root.clone()];
        // A package tool builds in a copy of its own.
        if sample.context.package.is_none() {
            folders.push(sample.folder.clone());
            folders
                .extend(sample.context.tools.iter().filter_map(|tool| Some(PathBuf::from(&tool.folder.as_ref()?.0))));
            folders.extend(generator::source_folder(&sample.folder));
            folders.extend(Configured::above(cache, &sample.folder).map(|configured| configured.source));
        }
        folders
    }

    /// Why the file is not one of the project's own sources, if it is not.
    pub fn disowns(&self, document: &Document, sample: &Sample, cache: &mut DocumentCache) -> Option<String> {
        let file = document.path();
        let folders = self.source_folders(sample, cache);
        let Some(top) = folders.iter().filter(|folder| holds(folder, file)).min() else {
            return Some(format!("{} lies outside the project", shown(file)));
        };
        let below = file.strip_prefix(top).unwrap_or(file);
        let prefix = folder_of(folder_of(file));
        let is_installed_program = file_name(folder_of(file)) == b"bin"
            && !folders.iter().any(|folder| folder == prefix)
            && ["lib", "lib64", "include"].iter().any(|name| prefix.join(name).is_dir());
        let is_writable =
            access(file, Access::WRITE_OK).is_ok() && file.metadata().is_ok_and(|it| !it.permissions().readonly());
        let why =
            if is_installed_program || below.ancestors().any(|above| INSTALLED.iter().any(|it| above.ends_with(it))) {
                "belongs to an installed package"
            } else if document.is_generated() {
                "is generated"
            } else if !is_writable {
                "is read-only"
            } else {
                return None;
            };
        Some(format!("{} {why}", shown(file)))
    }
}
