//! The modules on `MODULEPATH`, as Environment Modules and Lmod keep them.
//!
//! No module file is run. The folders that one adds are read from its Tcl or Lua text, with the variables that the
//! same file sets. A path that needs more than that is passed over.

use super::disk::{Disk, FileRef};
use crate::text::fields;
use crate::text::path;
use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// How many module files are read, how deep they may lie, and how long each may be.
const MOST_MODULES: usize = 20_000;
const MOST_LEVELS: usize = 4;
const MOST_BYTES: u64 = 256 << 10;

/// A library that a module would bring within reach.
pub struct Provided {
    /// As `module load` takes it: `fftw/3.3.10`.
    pub name: String,
    pub file: FileRef,
    /// Whether the compiler finds it once the module is loaded, and the loader too if it must.
    pub needs_no_flag: bool,
}

struct Module {
    name: String,
    folders: Vec<(PathBuf, Searcher)>,
}

/// Who looks in a folder that a module names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Searcher {
    Compiler,
    Loader,
    /// A build that reads the variable.
    Build,
}

impl Module {
    fn has(&self, folder: &Path, searcher: Searcher) -> bool {
        self.folders.iter().any(|(own, by)| own == folder && *by == searcher)
    }
}

/// Whether the user's shell has the `module` command. Environment Modules and Lmod both set this.
pub fn can_be_loaded() -> bool {
    env::var_os("MODULESHOME").is_some()
}

/// The modules that have a file of one of these names, the newest release last.
pub fn with_file(names: &[OsString]) -> Vec<Provided> {
    thread_local!(static MODULES: Vec<Module> = all());
    let disk = Disk::of_this_step();
    let provided = |module: &Module| {
        let mut paths = module.folders.iter().flat_map(|(folder, _)| names.iter().map(move |name| folder.join(name)));
        let file = paths.find_map(|path| disk.file(&path))?;
        let is_loaded = file.archive().is_some() || module.has(file.folder(), Searcher::Loader);
        let needs_no_flag = module.has(file.folder(), Searcher::Compiler) && is_loaded;
        Some(Provided { name: module.name.clone(), file, needs_no_flag })
    };
    MODULES.with(|modules| modules.iter().filter_map(provided).collect())
}

fn all() -> Vec<Module> {
    let mut modules = Vec::new();
    for top in env::split_paths(&env::var_os("MODULEPATH").unwrap_or_default()).filter(|top| top.is_absolute()) {
        collect(&top, &top, 0, &mut modules);
    }
    modules.sort_by_cached_key(|module| release_order(&module.name));
    modules
}

/// 3.3.10 comes after 3.3.9.
fn release_order(name: &str) -> Vec<(u64, String)> {
    name.split(['/', '.', '-'])
        .map(|part| part.parse().map_or((0, part.into()), |number| (number, String::new())))
        .collect()
}

fn collect(top: &Path, folder: &Path, level: usize, modules: &mut Vec<Module>) {
    for file in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let Ok(about) = fs::metadata(&file) else { continue };
        if modules.len() >= MOST_MODULES || crate::text::file_name(&file).starts_with(b".") {
            continue;
        }
        if about.is_dir() && level < MOST_LEVELS {
            collect(top, &file, level + 1, modules);
        } else if about.is_file() && about.len() <= MOST_BYTES {
            let name = file.strip_prefix(top).unwrap_or(&file).to_string_lossy();
            let (name, is_lua) = name.strip_suffix(".lua").map_or((&*name, false), |name| (name, true));
            let text = fs::read(&file).unwrap_or_default();
            if is_lua || text.starts_with(b"#%Module") {
                modules.push(Module { name: name.into(), folders: library_folders(&text, is_lua) });
            }
        }
    }
}

type Variables = FxHashMap<Vec<u8>, Vec<u8>>;

fn library_folders(text: &[u8], is_lua: bool) -> Vec<(PathBuf, Searcher)> {
    let (mut variables, mut folders) = (Variables::default(), Vec::new());
    for line in text.lines().map(<[u8]>::trim_ascii) {
        let set = if is_lua { lua_line(line, &mut variables) } else { tcl_line(line, &mut variables) };
        let Some((variable, list)) = set else { continue };
        for entry in list.split_str(":").map(path).filter(|entry| entry.is_absolute()) {
            match &variable[..] {
                b"LIBRARY_PATH" => folders.push((entry.into(), Searcher::Compiler)),
                b"LD_LIBRARY_PATH" => folders.push((entry.into(), Searcher::Loader)),
                name if name.ends_with(b"LIBRARY_PATH") => folders.push((entry.into(), Searcher::Build)),
                name if crate::host::prefixes::names_a_prefix(name) => {
                    folders.extend(["lib", "lib64"].map(|below| (entry.join(below), Searcher::Build)))
                }
                _ => {}
            }
        }
    }
    folders
}

/// The environment variable that a line sets or extends, and with what.
fn tcl_line(line: &[u8], variables: &mut Variables) -> Option<(Vec<u8>, Vec<u8>)> {
    let mut words = fields(line).map(|word| word.trim_with(|letter| letter == '"'));
    let (command, name) = (
        words.next()?,
        words.find(|word| {
            !word.starts_with(b"-") && word.len() > 1 || word.first().is_some_and(u8::is_ascii_alphabetic)
        })?,
    );
    let word = words.next()?;
    let value = match word.strip_prefix(b"{").and_then(|rest| rest.strip_suffix(b"}")) {
        Some(literal) => literal.into(),
        None => super::prefixes::expand(word, |name| variables.get(name).cloned())?,
    };
    if command == b"set" {
        variables.insert(name.into(), value);
        return None;
    }
    matches!(command, b"prepend-path" | b"append-path" | b"setenv").then(|| (name.into(), value))
}

fn lua_line(line: &[u8], variables: &mut Variables) -> Option<(Vec<u8>, Vec<u8>)> {
    let call = [&b"prepend_path"[..], b"append_path", b"setenv"].into_iter().find_map(|name| line.strip_prefix(name));
    if let Some(call) = call {
        let (name, value) = call.trim_ascii().get(1..)?.split_once_str(",")?;
        return Some((lua_value(name, variables)?, lua_value(value, variables)?));
    }
    let (name, value) = line.strip_prefix(b"local ").unwrap_or(line).split_once_str("=")?;
    variables.insert(name.trim_ascii().into(), lua_value(value, variables)?);
    None
}

/// Strings and variables, joined by `..` or by `pathJoin`.
fn lua_value(mut text: &[u8], variables: &Variables) -> Option<Vec<u8>> {
    let (mut value, mut open_joins) = (Vec::new(), 0);
    while let Some(&first) = text.first() {
        let name_length = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
        let length = match first {
            b'"' | b'\'' => {
                let end = text[1..].find_byte(first)?;
                value.extend(&text[1..=end]);
                end + 2
            }
            b',' | b')' | b'}' | b';' | b'-' if open_joins == 0 => break,
            b',' => {
                value.push(b'/');
                1
            }
            b')' => {
                open_joins -= 1;
                1
            }
            _ if text.starts_with(b"pathJoin") => {
                open_joins += 1;
                name_length
            }
            _ if name_length > 0 => {
                value.extend(variables.get(&text[..name_length])?);
                name_length
            }
            _ => 1,
        };
        text = &text[length..];
    }
    Some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_are_read_from_tcl_and_lua() {
        let tcl = b"#%Module\r\nset v 3.3\r\nset root /s/fftw/${v}\r\nprepend-path LD_LIBRARY_PATH \"$root/lib\"\r\nprepend-path PATH $root/bin\r\nappend-path LIBRARY_PATH $unknown/lib";
        assert_eq!(library_folders(tcl, false), [("/s/fftw/3.3/lib".into(), Searcher::Loader)]);
        let lua = b"local root = \"/s/\" .. 'hdf5'\nprepend_path(\"LIBRARY_PATH\", pathJoin(root, \"lib64\")) -- x\nsetenv(\"EBROOTHDF5\", root)";
        let expected = [("lib64", Searcher::Compiler), ("lib", Searcher::Build), ("lib64", Searcher::Build)];
        assert_eq!(library_folders(lua, true), expected.map(|(below, by)| (Path::new("/s/hdf5").join(below), by)));
    }

    #[test]
    fn releases_sort_by_number() {
        assert!(release_order("fftw/3.3.9") < release_order("fftw/3.3.10"));
    }
}
