//! A link: a linker's line, with each input traced to its file.

mod aliases;
mod roots;
mod unread;

use crate::command::linker::{Item, Line, Meaning, State};
use crate::format::elf::Target;
use crate::format::kind::{Kind, MAX_SCRIPT_BYTES};
use crate::host::disk::{Disk, FileRef};
use crate::host::linker::Family;
use crate::link::resolution::{Part, Resolution, Role, Rules};
use crate::link::runtime::{CLibrary, family_stem, is_program_start_file, is_runtime};
use crate::link::search::{Leaf, MAX_NAMES, MAX_SCRIPT_DEPTH, Name, Search};
use crate::load::loader::Loader;
use crate::text::shown;
use std::cell::OnceCell;
use std::path::Path;

/// The most inputs that are read. Each is a memory map, and Linux allows a process 65,530.
pub const MAX_INPUTS: usize = 60_000;

/// What a link is asked to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    /// `-r`.
    Object,
    Library,
    DynamicProgram,
    /// A program whose C library is named while only archives are taken. `-static` need not be there:
    /// aarch64's GCC and Cray's classic driver say `-Bstatic`.
    StaticProgram,
    /// A static image with no C library or no start file, such as a kernel. No loader will serve it.
    Freestanding,
}

/// An input's number in its link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InputId(pub usize);

impl std::ops::Index<InputId> for Vec<Input> {
    type Output = Input;

    fn index(&self, id: InputId) -> &Input {
        &self[id.0]
    }
}

pub struct Input {
    /// The item of the line that names it, or names the script that does.
    pub item: usize,
    pub leaf: Leaf,
    /// If a repair has put it there, how it takes part in resolution.
    pub stand_in: Option<Role>,
}

impl std::ops::Deref for Input {
    type Target = Leaf;

    fn deref(&self) -> &Leaf {
        &self.leaf
    }
}

impl Input {
    /// The library's name in records: `libm` for `libm-2.36.a` too, so that it is the same on each machine.
    pub fn subject(&self) -> std::ffi::OsString {
        let stem = self.name.stem();
        family_stem(&stem).map_or(stem, Into::into)
    }
}

pub struct Link {
    pub line: Line,
    pub family: Family,
    pub search: Search,
    pub inputs: Vec<Input>,
    /// The scripts that the line names, each with its item.
    pub scripts: Vec<(usize, FileRef)>,
    /// Those, and the scripts that they name in turn.
    pub all_scripts: Vec<FileRef>,
    pub output_kind: OutputKind,
    pub c_library: Option<CLibrary>,
    resolution: OnceCell<Resolution>,
}

impl Link {
    /// `None` if the line has more than [`MAX_INPUTS`] inputs.
    pub fn read(line: Line, family: Family, linker: &Path) -> Option<Link> {
        let is_input = |item: &Item| {
            matches!(item.meaning, Meaning::File | Meaning::Library | Meaning::Script) && !item.state.raw_data
        };
        if line.items.iter().filter(|item| is_input(item)).count() > MAX_INPUTS {
            return None;
        }
        let search = Search::of_line(&line, family, linker);
        let files = line.items.iter().filter(|item| is_input(item) && item.meaning == Meaning::File);
        search.disk.open_all(files.map(|item| item.value.clone().into()).collect());
        // A partial link takes only archives too.
        let all_static = family == Family::Gold && line.has(Meaning::Static) || line.has(Meaning::Relocatable);
        let (mut inputs, mut scripts) = (Vec::new(), Vec::new());
        for (index, item) in line.items.iter().enumerate().filter(|(_, item)| is_input(item)) {
            let state = State { archives_only: item.state.archives_only || all_static, ..item.state };
            let name = match item.meaning {
                Meaning::Library => Name::library(&item.value),
                Meaning::Script if !Path::new(&item.value).exists() => Name::LibraryFile(item.value.clone()),
                _ => Name::Path(item.value.clone().into()),
            };
            let file = search.find(&name, state);
            let script = file.filter(|file| matches!(file.kind(), Kind::Script(_)));
            scripts.extend(script.map(|script| (index, script)));
            if item.meaning != Meaning::Script || script.is_some() {
                inputs.extend(
                    search.leaves(Leaf { name, state, file, optional: false }, index).into_iter().map(|leaf| Input {
                        item: index,
                        leaf,
                        stand_in: None,
                    }),
                );
            }
        }
        let libc = inputs.iter().rfind(|input| input.name.stem() == "libc");
        let c_library = libc.and_then(|libc| CLibrary::of(&search, libc));
        let output_kind = output_kind(&line, &inputs, libc);
        let all_scripts = search.scripts_read();
        Some(Link {
            line,
            family,
            search,
            inputs,
            scripts,
            all_scripts,
            output_kind,
            c_library,
            resolution: OnceCell::new(),
        })
    }

    /// What is wrong with the first script that the linker cannot read. GNU ld only warns of one that `-T` names.
    pub fn flawed_script(&self) -> Option<String> {
        let is_excused = |item: usize| self.family == Family::Bfd && self.line.items[item].meaning == Meaning::Script;
        self.scripts.iter().filter(|(item, _)| !is_excused(*item)).find_map(|(_, file)| {
            let Kind::Script(script) = file.kind() else { return None };
            Some(format!("the linker script {} {}", shown(&file.path), script.flaw?))
        })
    }

    /// Which input is a script that was not followed, and why.
    pub fn script_past_limits(&self) -> Option<String> {
        let mut files = self.inputs.iter().filter_map(|input| input.file);
        let script = files.find(|file| matches!(file.kind(), Kind::Script(_) | Kind::Oversized))?;
        Some(format!(
            "{} is past the limits for linker scripts: {} MiB, {MAX_SCRIPT_DEPTH} deep, and {MAX_NAMES} names",
            shown(&script.path),
            MAX_SCRIPT_BYTES >> 20
        ))
    }

    pub(super) fn with_inputs(&self, inputs: Vec<Input>) -> Link {
        let (line, search, scripts) = (self.line.clone(), self.search.clone(), self.scripts.clone());
        Link {
            line,
            search,
            inputs,
            scripts,
            all_scripts: self.all_scripts.clone(),
            c_library: self.c_library.clone(),
            resolution: OnceCell::new(),
            ..*self
        }
    }

    pub fn disk(&self) -> &Disk {
        self.search.disk
    }

    pub fn item(&self, input: &Input) -> &Item {
        &self.line.items[input.item]
    }

    pub fn is_static(&self) -> bool {
        matches!(self.output_kind, OutputKind::StaticProgram | OutputKind::Freestanding)
    }

    /// Whether a file belongs to the C library or the compiler.
    pub fn is_runtime(&self, file: FileRef) -> bool {
        is_runtime(&self.search, self.c_library.as_ref(), file)
    }

    /// The stem of the member of the C library's family that a file is.
    pub fn family_member(&self, file: FileRef) -> Option<&'static std::ffi::OsStr> {
        self.c_library.as_ref()?.member(&self.search, file)
    }

    /// The loader of this machine, as it would treat this link's output.
    pub fn loader(&self) -> Loader<'_> {
        let musl = self.c_library.as_ref().is_some_and(CLibrary::is_musl);
        Loader { disk: self.disk(), target: self.search.target.unwrap_or(Target::HOST), musl, root: None }
    }

    /// The start file that calls `main`, such as `Scrt1.o`.
    pub fn start_file(&self) -> Option<&Input> {
        self.inputs.iter().find(|input| input.file.is_some_and(|file| is_program_start_file(file.name())))
    }

    /// How this link finds and renames symbols.
    pub fn rules(&self) -> Rules<'_> {
        Rules {
            family: self.family,
            search: &self.search,
            roots: roots::all(self),
            wrapped: self.line.values(Meaning::Wrap).map(roots::kept).collect(),
            bytecode_wants: Vec::new(),
            trusts_second_search: self.trusts_second_search(),
        }
    }

    /// After LTO, GNU ld 2.40 puts a member behind `crtend.o` if its archive had given nothing before. The unwind
    /// table then lacks its end mark, and a static program crashes at its first exception. So a mend that leaves the
    /// program static must get the order right by itself.
    fn trusts_second_search(&self) -> bool {
        let mut stand_ins = self.inputs.iter().filter(|input| input.stand_in.is_some()).peekable();
        let stays_static = self.is_static()
            && stand_ins.peek().is_some()
            && stand_ins.all(|input| input.stand_in == Some(Role::Itself));
        self.family != Family::Bfd || !stays_static
    }

    /// Where each symbol comes from with the files as they are. Its parts are numbered as the inputs.
    pub fn resolution(&self) -> &Resolution {
        self.resolution.get_or_init(|| {
            let parts: Vec<_> = self
                .inputs
                .iter()
                .map(|input| Part {
                    file: input.file,
                    state: input.state,
                    role: input.stand_in.unwrap_or(Role::Itself),
                })
                .collect();
            Resolution::of(&parts, &self.rules())
        })
    }
}

fn output_kind(line: &Line, inputs: &[Input], libc: Option<&Input>) -> OutputKind {
    let files = || inputs.iter().filter_map(|input| input.file);
    let names_loader = line.has(Meaning::Interpreter) && !line.has(Meaning::Static);
    let static_libc = libc.map(|libc| libc.state.archives_only || libc.file.is_some_and(|file| !file.is_shared()));
    if line.has(Meaning::Relocatable) {
        OutputKind::Object
    } else if line.has(Meaning::Shared) {
        OutputKind::Library
    } else if names_loader
        || static_libc == Some(false) && (line.has(Meaning::Interpreter) || !line.has(Meaning::Static))
    {
        // With libc under a stray -Bstatic, a program that names its loader links, and dies at its start.
        OutputKind::DynamicProgram
    } else if libc.is_some() && files().any(|file| is_program_start_file(file.name())) {
        OutputKind::StaticProgram
    } else {
        OutputKind::Freestanding
    }
}
