//! What a linker's line says beyond its inputs and its kind of output.

use super::{Line, Meaning, options};
use crate::text::raw;
use std::ffi::OsStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// Whether what an object leaves undefined is an error.
    ObjectsMustResolve(bool),
    /// Whether what a shared library among the inputs leaves undefined is one.
    LibrariesMustResolve(bool),
    /// Whether an undefined symbol is only warned of.
    OnlyWarns(bool),
    AllowsDuplicates,
    DropsDeadSections(bool),
    ExportsAll(bool),
    /// Whether the dependencies of a shared library may supply symbols too.
    CopiesDependencies(bool),
    /// Whether the run path is a `DT_RUNPATH`.
    NewTags(bool),
    /// Whether a version script may name a symbol that is not defined.
    AllowsUndefinedVersion(bool),
    FatalWarnings(bool),
    /// `-m`.
    Emulation,
    Plugin,
    Soname,
}

use Setting::*;

/// Each spelling is an option's full name, with `=VALUE` where the value matters.
const SPELLINGS: &[(Setting, &str)] = &[
    (ObjectsMustResolve(true), "no-undefined z=defs unresolved-symbols=report-all"),
    (ObjectsMustResolve(true), "unresolved-symbols=ignore-in-shared-libs"),
    (ObjectsMustResolve(false), "z=undefs unresolved-symbols=ignore-all unresolved-symbols=ignore-in-object-files"),
    (LibrariesMustResolve(true), "no-allow-shlib-undefined"),
    (LibrariesMustResolve(false), "allow-shlib-undefined unresolved-symbols=ignore-all"),
    (LibrariesMustResolve(false), "unresolved-symbols=ignore-in-shared-libs"),
    (OnlyWarns(true), "warn-unresolved-symbols noinhibit-exec"),
    (OnlyWarns(false), "error-unresolved-symbols"),
    (AllowsDuplicates, "allow-multiple-definition z=muldefs"),
    (DropsDeadSections(true), "gc-sections"),
    (DropsDeadSections(false), "no-gc-sections"),
    (ExportsAll(true), "E export-dynamic"),
    (ExportsAll(false), "no-export-dynamic"),
    (CopiesDependencies(true), "copy-dt-needed-entries"),
    (CopiesDependencies(false), "no-copy-dt-needed-entries"),
    (NewTags(true), "enable-new-dtags"),
    (NewTags(false), "disable-new-dtags"),
    (AllowsUndefinedVersion(true), "undefined-version"),
    (AllowsUndefinedVersion(false), "no-undefined-version"),
    (FatalWarnings(true), "fatal-warnings"),
    (FatalWarnings(false), "no-fatal-warnings"),
    (Emulation, "m"),
    (Plugin, "plugin"),
    (Soname, "h soname"),
];

impl Setting {
    /// What one option sets, given its first word and its value.
    pub fn of(word: &OsStr, value: &OsStr) -> impl Iterator<Item = Setting> {
        let name = options::full_name(raw(word));
        let is_it = move |spelling: &str| match spelling.split_once('=') {
            Some((option, keyword)) => name == Some(option) && value == keyword,
            None => name == Some(spelling),
        };
        SPELLINGS.iter().filter(move |(_, spellings)| spellings.split(' ').any(is_it)).map(|(setting, _)| *setting)
    }
}

impl Line {
    /// Each setting with its option's value, in the order of the line.
    pub fn settings(&self) -> impl Iterator<Item = (Setting, &OsStr)> {
        self.all(Meaning::Other).flat_map(|item| {
            let value = item.value.as_os_str();
            Setting::of(&self.words[item.words.start], value).map(move |setting| (setting, value))
        })
    }

    pub fn setting_values(&self, wanted: Setting) -> impl Iterator<Item = &OsStr> {
        self.settings().filter(move |(setting, _)| *setting == wanted).map(|(_, value)| value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command::words;

    #[test]
    fn settings_are_found_however_they_are_spelled() {
        let line = Line::parse(words("-zdefs -z undefs --gc-sect -melf_i386 --unresolved-symbols ignore-all -z now"));
        let settings: Vec<_> = line.settings().map(|(setting, _)| setting).collect();
        let ignored = [ObjectsMustResolve(false), LibrariesMustResolve(false)];
        assert_eq!(
            settings[..4],
            [ObjectsMustResolve(true), ObjectsMustResolve(false), DropsDeadSections(true), Emulation]
        );
        assert_eq!(settings[4..], ignored);
        assert_eq!(line.setting_values(Emulation).collect::<Vec<_>>(), ["elf_i386"]);
    }

    #[test]
    fn each_spelling_is_a_row_of_the_option_tables() {
        for spelling in SPELLINGS.iter().flat_map(|(_, spellings)| spellings.split(' ')) {
            let name = spelling.split('=').next().unwrap();
            assert!(options::names().any(|row| row == (name, Meaning::Other)), "{spelling}");
        }
    }
}
