//! Arguments and paths are bytes. This is where they become text, for a terminal or for JSON.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use std::ffi::{OsStr, OsString};
use std::fmt::{self, Display, Write as _};
use std::io::Write as _;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

pub fn os(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}

pub fn path(bytes: &[u8]) -> &Path {
    Path::new(os(bytes))
}

/// The bytes of anything that is an `OsStr`.
pub fn raw<T: AsRef<OsStr> + ?Sized>(text: &T) -> &[u8] {
    text.as_ref().as_bytes()
}

pub fn joined(parts: &[&[u8]]) -> OsString {
    OsString::from_vec(parts.concat())
}

/// The words of a text that spaces part.
pub fn fields(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Whether the name is a word of the list, which single spaces part.
pub fn is_among(name: &[u8], list: &str) -> bool {
    list.split(' ').any(|known| known.as_bytes() == name)
}

/// Whether the name starts with a word of such a list.
pub fn starts_with_any(name: &[u8], list: &str) -> bool {
    list.split(' ').any(|start| name.starts_with(start.as_bytes()))
}

/// A path's last part, or nothing.
pub fn file_name(path: &Path) -> &[u8] {
    raw(path.file_name().unwrap_or_default())
}

/// The folder that a path's file lies in, which for a bare name is `.`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The folder above the first part of `path` that has this name.
pub fn above<'a>(path: &'a Path, name: &str) -> Option<&'a Path> {
    path.ancestors().filter(|folder| folder.ends_with(name)).last()?.parent()
}

/// One word that a shell reads back as these bytes. No argument holds a NUL, which cannot be quoted.
pub fn shell_word(text: &[u8]) -> Vec<u8> {
    // shlex would also quote the commas and equals signs that nearly every flag has.
    if !text.is_empty() && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-+=,./:@%".contains(byte)) {
        return text.into();
    }
    shlex::bytes::try_quote(text).unwrap_or_default().into_owned()
}

/// Bytes that are safe to print: control characters and invalid UTF-8 appear as escapes.
pub struct Shown<'a>(pub &'a [u8]);

pub fn shown<T: AsRef<OsStr> + ?Sized>(text: &T) -> Shown<'_> {
    Shown(raw(text))
}

impl Display for Shown<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for chunk in ByteSlice::utf8_chunks(self.0) {
            for letter in chunk.valid().chars() {
                let reorders_text = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
                if letter.is_control() || reorders_text {
                    write!(out, "{}", letter.escape_default())
                } else {
                    out.write_char(letter)
                }?;
            }
            write!(out, "{}", chunk.invalid().escape_ascii())?;
        }
        Ok(())
    }
}

/// A symbol's name as its author wrote it.
pub fn symbol(name: &[u8]) -> String {
    let demangled =
        name.starts_with(b"_Z").then(|| cpp_demangle::Symbol::new(name).ok()?.demangle(&Default::default()).ok());
    // As the linkers write it.
    let usual = |text: String| match text.strip_prefix("{vtable(").and_then(|rest| rest.strip_suffix(")}")) {
        Some(class) => format!("vtable for {class}"),
        None => text,
    };
    Shown(demangled.flatten().map(usual).as_ref().map_or(name, |text| text.as_bytes())).to_string()
}

/// Items with commas between.
pub fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Prints one line of ldmend's own, in one write, so that parallel steps do not mix theirs.
pub fn say(line: impl Display) {
    // A closed or full stderr must not stop a build.
    let _ = std::io::stderr().write_all(format!("ldmend: {}\n", shown(&line.to_string())).as_bytes());
}

/// An argument or path in a record. In JSON it is a string, or an array of bytes if it is not UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Json", into = "Json")]
pub struct Word(pub OsString);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Json {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<Word> for Json {
    fn from(word: Word) -> Json {
        word.0.into_string().map_or_else(|bytes| Json::Bytes(bytes.into_vec()), Json::Text)
    }
}

impl From<Json> for Word {
    fn from(json: Json) -> Word {
        Word(match json {
            Json::Text(text) => text.into(),
            Json::Bytes(bytes) => OsString::from_vec(bytes),
        })
    }
}

impl Word {
    pub fn new(text: impl AsRef<OsStr>) -> Word {
        Word(text.as_ref().to_owned())
    }

    pub fn all<T: AsRef<OsStr>>(texts: impl IntoIterator<Item = T>) -> Vec<Word> {
        texts.into_iter().map(Word::new).collect()
    }
}

impl AsRef<OsStr> for Word {
    fn as_ref(&self) -> &OsStr {
        &self.0
    }
}

impl Display for Word {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        shown(&self.0).fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_never_reach_the_terminal() {
        assert_eq!(Shown(b"caf\xc3\xa9\x1b[2J\r\xff").to_string(), "caf\u{e9}\\u{1b}[2J\\r\\xff");
    }

    #[test]
    fn any_bytes_come_back_from_json() {
        for bytes in [&b"plain \"x\"\n"[..], b"caf\xe9"] {
            let word = Word::new(os(bytes));
            assert_eq!(serde_json::from_str::<Word>(&serde_json::to_string(&word).unwrap()).unwrap(), word);
        }
    }
}
