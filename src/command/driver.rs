//! The command line of GCC or clang, as far as the mends need it: which words belong together, and
//! which of them only the linker uses.

use super::linker;
use crate::text::{is_among, os, raw};
use bstr::ByteSlice;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A word that is no option: a source, an object or a library.
    File,
    Output,
    Library,
    SearchFolder,
    /// `-Wl,a,b`.
    LinkerList,
    /// `-Xlinker a`.
    LinkerWord,
    /// `-u`, `-z` and the like, which the linker gets as they are.
    LinkerOption,
    /// `-x`, which says what the files that follow are.
    Language,
    StopsBeforeLink,
    Shared,
    /// Asks for a kind of program.
    Program,
    Other,
}

use Meaning::*;

const SWITCHES: &[(Meaning, &str)] = &[
    (StopsBeforeLink, "-c -S -E -M -MM -fsyntax-only --precompile --analyze -emit-ast --compile --preprocess"),
    (StopsBeforeLink, "--assemble --dependencies --user-dependencies --syntax-only"),
    (Shared, "-shared --shared"),
    (Program, "-pie --pie -no-pie --no-pie -static --static -static-pie --static-pie"),
    // These only begin like an option with a value.
    (Other, "-undef -emit-llvm -emit-interface-stubs -export-dynamic -enable-new-dtags -object"),
    (Other, "-extend-source -e03 -e08 -e18 -e90 -e95 -logo -use-asm -unroll -unroll-aggressive -zero"),
];

/// Options whose value is attached, or is the next word.
const ATTACHED_OR_NEXT: &[(Meaning, &str)] =
    &[(Output, "-o"), (Library, "-l"), (SearchFolder, "-L"), (Language, "-x"), (LinkerOption, "-u -z -T -e")];

/// Options whose value is the next word when they stand alone, from `gcc --help=separate` and `clang --help-hidden`.
/// Those with two dashes also take it after `=`.
const NEXT: &[(Meaning, &str)] = &[
    (LinkerWord, "-Xlinker --for-linker"),
    (LinkerOption, "-rpath -Tbss -Tdata -Ttext --entry --force-link"),
    (Output, "--output"),
    (SearchFolder, "--library-directory"),
    (Language, "--language"),
    (Other, "--assert --define-macro --dumpbase --dumpbase-ext --dumpdir --for-assembler --imacros --include --prefix"),
    (Other, "--include-directory --include-directory-after --include-prefix --include-with-prefix --specs --std"),
    (Other, "--include-with-prefix-after --include-with-prefix-before --print-file-name --print-prog-name"),
    (Other, "--undefine-macro --rtlib --stdlib"),
    // Intel's compilers and flang.
    (Other, "-Xs -Xsycl-target-backend -Xsycl-target-frontend -Xsycl-target-linker -Xopenmp-target-backend -module"),
    (Other, "-assume -convert -fp-model -module-dir -module-suffix -real-size -integer-size -double-size -mmlir"),
    (Other, "-A -B -D -F -G -I -J -U -MF -MJ -MQ -MT -Xanalyzer -Xarch_device -Xarch_host -Xassembler -Xclang"),
    (Other, "-Xcuda-fatbinary -Xcuda-ptxas -Xflang -Xoffload-linker -Xopenmp-target -Xpreprocessor -arch -aux-info"),
    (Other, "-cxx-isystem -dependency-dot -dependency-file -dumpbase -dumpbase-ext -dumpdir -fintrinsic-modules-path"),
    (Other, "-idirafter -iframework -imacros -imultiarch -imultilib -include -include-pch -iprefix -iquote -isysroot"),
    (Other, "-isystem -isystem-after -ivfsoverlay -iwithprefix -iwithprefixbefore -iwithsysroot -mllvm -mthread-model"),
    (Other, "-resource-dir -serialize-diagnostics -specs -target -working-directory -wrapper --config --param"),
    (Other, "--serialize-diagnostics --sysroot -gcc-toolchain -ccc-gcc-name -ccc-install-dir -module-dependency-dir"),
];

/// Options that name a target in the same word, and take the next word too.
const FOR_A_TARGET: &[&str] = &["-Xopenmp-target", "-Xoffload-linker", "-Xsycl-target-", "-Xarch_"];

fn find(table: &[(Meaning, &str)], name: &[u8]) -> Option<Meaning> {
    table.iter().find(|(_, names)| is_among(name, names)).map(|row| row.0)
}

/// `--output=FILE` and the like.
fn long_with_value(word: &[u8]) -> Option<(Meaning, &[u8])> {
    let (name, value) = word.split_once_str("=")?;
    let meaning = find(NEXT, name)?;
    (name.starts_with(b"--") && meaning != Other).then_some((meaning, value))
}

/// Every name in the tables.
pub fn names() -> impl Iterator<Item = (&'static str, Meaning)> {
    let rows = SWITCHES.iter().chain(ATTACHED_OR_NEXT).chain(NEXT);
    rows.flat_map(|&(meaning, names)| names.split(' ').map(move |name| (name, meaning)))
}

/// A switch's value is the word itself.
pub type Item = super::Item<Meaning>;
pub type Line = super::Line<Meaning>;

impl Item {
    /// Reads the item that starts at `words[start]`.
    pub fn read(words: &[OsString], start: usize) -> Item {
        let word = raw(&words[start]);
        let item = |meaning, value: &[u8], count| Item::at(start, count, meaning, value);
        if !word.starts_with(b"-") || word == b"-" {
            item(File, word, 1)
        } else if let Some(list) = word.strip_prefix(b"-Wl,") {
            item(LinkerList, list, 1)
        } else if let Some(meaning) = find(SWITCHES, word) {
            item(meaning, word, 1)
        } else if let Some(meaning) = find(NEXT, word).or(find(ATTACHED_OR_NEXT, word)) {
            words.get(start + 1).map_or(item(Other, word, 1), |value| item(meaning, raw(value), 2))
        } else if let Some((meaning, value)) = long_with_value(word) {
            item(meaning, value, 1)
        } else if FOR_A_TARGET.iter().any(|option| word.starts_with(option.as_bytes())) && start + 1 < words.len() {
            item(Other, word, 2)
        } else {
            match find(ATTACHED_OR_NEXT, &word[..2]) {
                Some(meaning) if !word.starts_with(b"-unwindlib") => item(meaning, &word[2..], 1),
                _ => item(Other, word, 1),
            }
        }
    }

    /// The words that the linker gets for `-Wl,` or `-Xlinker`.
    pub fn linker_words(&self) -> Vec<&OsStr> {
        match self.meaning {
            LinkerList => raw(&self.value).split(|&byte| byte == b',').map(os).collect(),
            LinkerWord => vec![&self.value],
            _ => Vec::new(),
        }
    }
}

impl Line {
    pub fn parse(words: Vec<OsString>) -> Line {
        Line::split(words, Item::read)
    }

    pub fn links(&self) -> bool {
        !self.has(StopsBeforeLink)
    }

    /// The words behind `-Wl,` and `-Xlinker`, read as one line: a flag's value may come in the next of them.
    pub fn for_linker(&self) -> linker::Line {
        linker::Line::parse(self.items.iter().flat_map(Item::linker_words).map(Into::into).collect())
    }

    pub fn output(&self) -> PathBuf {
        // The linker takes the last -o, and one behind -Xlinker comes after the driver's.
        let named = self.values(Output).next_back();
        if self.links() {
            let for_linker = self.for_linker();
            return super::output(for_linker.values(linker::Meaning::Output).next_back().or(named), None, false);
        }
        let compiles = self.all(StopsBeforeLink).all(|item| item.value == "-c" || item.value == "--compile");
        super::output(named, self.values(File).next(), compiles)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command::words;

    #[test]
    fn values_and_lookalikes_are_not_link_flags() {
        let line = Line::parse(words("-MT -lunit -undef -l pmi -Xlinker -S -c a.c"));
        let meanings: Vec<_> = line.items.iter().map(|item| item.meaning).collect();
        assert_eq!(meanings, [Other, Other, Library, LinkerWord, StopsBeforeLink, File]);
    }

    #[test]
    fn the_output_is_found_under_each_spelling() {
        for line in ["-o x", "-ox", "--output x", "--output=x", "-o y -Wl,-o,x", "-o y -Xlinker --output=x"] {
            assert_eq!(Line::parse(words(line)).output(), PathBuf::from("x"), "{line}");
        }
    }
}
